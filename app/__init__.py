"""The command line, the worker, document state and the main window."""
