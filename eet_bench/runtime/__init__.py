"""Carries out procedures: workers, the store of runs, and the loop between them."""
