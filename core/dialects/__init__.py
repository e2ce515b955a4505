"""The ops, attributes and custom syntax that xDSL lacks."""
