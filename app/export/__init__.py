"""What the command line draws and writes with no display."""
