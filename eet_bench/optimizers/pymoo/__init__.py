"""pymoo's algorithms and operators, and all else that `pymoo:NAME` names."""
