"""Lowerings that replace xDSL's own, which do not cover what mlir-opt and irlens's passes produce."""

PASSES = {"lower-affine": "affine:LowerAffine"}
