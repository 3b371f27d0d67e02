"""One source for each kind of problem."""
