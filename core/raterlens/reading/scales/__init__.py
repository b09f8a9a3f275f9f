"""What a cell in a column of scores stands for, and the scale that the scores are on."""
