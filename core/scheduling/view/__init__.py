"""The Schedule view."""
