"""The list of steps, and the pickers and forms that edit a pipeline."""
