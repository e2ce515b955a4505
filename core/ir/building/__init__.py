"""Building and moving ops, for the passes that restructure loops."""
