"""The algorithms put to work on real data."""
