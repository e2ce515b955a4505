"""The Python that the ops of several dialects share, for the tables in `semantics.execution`."""
