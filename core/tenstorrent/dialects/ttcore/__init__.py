"""The `ttcore` dialect."""
