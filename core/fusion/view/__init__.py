"""The Fusion view."""
