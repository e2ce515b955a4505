"""IREE's `iree_vector_ext` dialect."""
