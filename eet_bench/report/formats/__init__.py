"""Renderers. Each escapes all text, so that users' names stay text."""
