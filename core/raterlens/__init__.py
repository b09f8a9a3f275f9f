"""RaterLens: which raters are reliable, who agrees too well, and who judges something else."""
