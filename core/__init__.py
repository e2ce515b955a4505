"""Everything that needs neither Qt nor a pass."""
