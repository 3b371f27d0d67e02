"""The vocabulary that every layer shares: samples, runs, steps, seeds and errors."""
