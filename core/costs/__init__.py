"""What each step costs. Counts come from the outline; xDSL is loaded only where they do not suffice."""
