"""The Core layer: from two samples to a verdict, with every decision recorded."""
