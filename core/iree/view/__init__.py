"""The views of IREE's programs."""
