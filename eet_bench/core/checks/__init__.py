"""The characteristics of the data that steer the tree."""
