"""The `nvgpu` dialect."""
