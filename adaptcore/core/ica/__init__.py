"""Third-order FastICA."""
