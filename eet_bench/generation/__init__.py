"""Generates a variation operator, and puts it through the same test as any other."""
