"""Which columns of a table hold the raters, the responses and the scores."""
