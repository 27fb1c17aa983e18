"""One module for each command: a function that does the work and returns its result."""
