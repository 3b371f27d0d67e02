"""Optimisers and problems of every origin, behind one counted objective."""
