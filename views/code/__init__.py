"""Panes that show IR as text."""
