"""The Dispatches view."""
