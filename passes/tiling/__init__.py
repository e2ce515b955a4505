"""Tiling structured ops, and staging their tiles in L1."""

PASSES = {"tile-linalg": "tile:TileLinalg", "promote-to-l1": "promote:PromoteToL1"}
