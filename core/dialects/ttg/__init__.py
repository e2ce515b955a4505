"""The `ttg` dialect."""
