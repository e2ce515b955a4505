"""IREE's additions to linalg, such as sort, scan and attention."""
