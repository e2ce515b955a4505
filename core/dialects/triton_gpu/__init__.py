"""The `triton_gpu` dialect."""
