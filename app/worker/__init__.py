"""Worker processes, so that the window never waits. Only text and plain records cross to them."""
