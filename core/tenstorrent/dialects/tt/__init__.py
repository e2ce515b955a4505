"""The `tt` dialect."""
