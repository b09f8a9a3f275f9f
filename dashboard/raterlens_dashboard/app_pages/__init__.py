"""One short script a page. They only arrange."""
