"""What each op on tensors reads, writes and aliases. An op with no model here is assumed to do all three."""
