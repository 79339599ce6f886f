"""The three algorithms. NumPy and numba only."""
