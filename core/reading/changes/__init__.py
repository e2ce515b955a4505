"""What changed between texts: the diff, which op is which, and the history of one op."""
