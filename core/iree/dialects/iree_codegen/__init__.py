"""The ops with which IREE's code generation crosses between tensors and buffers."""
