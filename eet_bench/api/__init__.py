"""The calls that users make, and the only wiring between the layers."""
