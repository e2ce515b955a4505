"""The costs of each step, as curves."""
