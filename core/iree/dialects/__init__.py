"""IREE's dialects."""
