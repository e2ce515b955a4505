"""Fitting a whole model on the device, and the steps that lead up to tiling it."""

PASSES = {
    "fit-to-device": "fit:FitToDevice",
    "simplify-linalg": "simplify:SimplifyLinalg",
    "form-groups": "groups:FormGroups",
    "tile-groups": "groups:TileGroups",
}
