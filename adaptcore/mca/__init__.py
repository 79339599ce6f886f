"""The weighted Möller paper's experiments."""
