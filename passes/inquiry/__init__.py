"""Questions about a whole pipeline, answered by running it again or by simulating its steps."""
