"""A model's layers, found from the outline. Start at `hierarchy.layers_of`."""
