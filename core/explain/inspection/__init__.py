"""Everything about one op, for the inspector."""
