"""The `gpu` dialect."""
