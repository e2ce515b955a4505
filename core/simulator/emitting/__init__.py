"""The Python that the ops of several dialects share, for their `execute.py`."""
