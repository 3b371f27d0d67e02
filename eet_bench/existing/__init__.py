"""Results that were made elsewhere, taken through the same layers as a study's own."""
