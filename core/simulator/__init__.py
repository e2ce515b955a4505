"""The many-core simulator."""
