"""Why is there a copy? Decisions on tensors, and allocations, views and copies on buffers."""
