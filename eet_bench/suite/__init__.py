"""Many algorithms on many problems: ranks, cycles, and the right mean."""
