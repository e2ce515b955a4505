"""Tenstorrent's dialects."""
