"""What ops mean: one folder for each concern, one file for each dialect."""
