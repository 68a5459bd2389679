"""Rules from a logical plan to one with the same rows. `rules` lists them in order."""
