"""The IR in memory: loading, printing, building, and the interfaces that dialects fill."""
