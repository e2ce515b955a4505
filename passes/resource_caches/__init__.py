"""IREE's executable caches. The analysis and the rewrite are in `core.iree`, for the Devices view's sake."""

PASSES = {"iree-hal-materialize-resource-caches": "materialize:MaterializeResourceCaches"}
