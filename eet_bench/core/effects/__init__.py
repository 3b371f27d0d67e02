"""The built-in effect sizes. In all of them, larger favours A."""
