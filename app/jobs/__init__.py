"""What the workers run. The window imports these modules too, so each imports its heavy parts late."""
