"""Where TTNN tensors go: changes that a user asks for, what they do to L1, and those that make it fit."""
