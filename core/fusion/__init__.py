"""Decides what can be fused, and where. The passes and the Fusion view share these records."""
