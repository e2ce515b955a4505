"""Qt widgets and scenes. They see records, never xDSL."""
