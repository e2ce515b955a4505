"""The `ttnn` dialect."""
