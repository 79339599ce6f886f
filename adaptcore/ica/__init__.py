"""The third-order FastICA paper's experiments."""
