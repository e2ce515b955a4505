"""Reading IR text, logs and folders without knowing any dialect."""
