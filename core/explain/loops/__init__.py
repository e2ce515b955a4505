"""How loops nest, how often they run, and what each level touches."""
