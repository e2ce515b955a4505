"""Chains of layout ops, and what could stand in for them."""
