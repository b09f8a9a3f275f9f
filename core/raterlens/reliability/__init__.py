"""How consistent each rater is, and whether all judge the same quality."""
