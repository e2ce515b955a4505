"""Structured linalg ops as whole-array NumPy calls."""
