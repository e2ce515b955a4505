"""Results, runs and pictures, each beside another."""
