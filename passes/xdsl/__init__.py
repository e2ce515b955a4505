"""xDSL's passes, kept from changing what a program computes."""
