"""Saved sessions: the record, its file, and what may be run from it. Nothing here uses Qt."""
