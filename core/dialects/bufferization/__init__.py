"""The `bufferization` dialect."""
