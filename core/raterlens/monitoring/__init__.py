"""From statistics to verdicts that a supervisor can act on."""
