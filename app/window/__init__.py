"""The main window: its panes, commands, menus and remembered settings."""
