"""One adapter for each kind of optimiser."""
