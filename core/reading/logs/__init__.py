"""Dump logs and dump folders, read as timelines."""
