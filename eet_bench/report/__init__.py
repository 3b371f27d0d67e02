"""Findings, to a document of blocks, to text, HTML and LaTeX."""
