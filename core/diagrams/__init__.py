"""Folding and laying out diagrams, without Qt."""
