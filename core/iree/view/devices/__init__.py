"""The Devices view: which executable is loaded on which device, from which variant, and what is shared."""
