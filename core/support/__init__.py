"""The few helpers that all floors share."""
