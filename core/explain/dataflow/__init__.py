"""Which op feeds which, read from the outline alone."""
