"""Results in words. No other part of the package makes a sentence of a verdict."""
