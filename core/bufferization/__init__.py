"""One-shot bufferization: which tensors share a buffer, and the rewrite that follows from it."""
