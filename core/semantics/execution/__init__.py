"""How ops execute: one module for each dialect, found by its name."""
