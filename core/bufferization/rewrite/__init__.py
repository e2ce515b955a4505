"""Replaces tensors by buffers as the analysis decided, with one file of rules for each dialect."""
