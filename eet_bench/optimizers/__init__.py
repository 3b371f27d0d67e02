"""Baselines that work on whole arrays, so that the optimiser does not swamp a cheap objective."""
