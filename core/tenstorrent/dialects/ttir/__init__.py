"""The `ttir` dialect."""
