"""The built-in optimisers and their operators, which `eet:NAME` names."""
