"""Tenstorrent tensors: one layout model for every period of tt-mlir. Nothing here needs xDSL."""
