"""What is open and what is on show. It uses Qt's signals and timers, and no widgets."""
