"""A table and its layout to validated ratings, with an account of what was left out."""
