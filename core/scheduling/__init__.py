"""Decides how a whole model is cut into tiles that fit the cores."""
