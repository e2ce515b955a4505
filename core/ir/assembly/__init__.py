"""Text to xDSL modules and back."""
