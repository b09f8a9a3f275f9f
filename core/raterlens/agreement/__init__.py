"""Who met whom, and how often they agreed."""
