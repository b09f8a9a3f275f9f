"""The many-facet Rasch model: estimation, fit and expected agreement."""
