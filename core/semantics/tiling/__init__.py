"""How an op makes one tile of its result. Loops and profit are someone else's job."""
