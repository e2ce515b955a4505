"""IREE's devices and executables: what a module declares, the caches that it needs, and its start-up."""
