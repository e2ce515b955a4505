"""Examples, device descriptions and icons."""
