"""TTIR and TTNN at run time: tensors that have a place, and the memory that they take."""
