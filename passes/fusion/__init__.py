"""Fusing producers and consumers into tiled loops, and elementwise ops into each other."""

PASSES = {
    "fuse-producers": "producers:FuseProducers",
    "fuse-consumers": "consumers:FuseConsumers",
    "linalg-fuse-elementwise-ops": "elementwise:FuseElementwiseOps",
}
