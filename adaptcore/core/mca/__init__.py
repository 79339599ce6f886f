"""Weighted Möller minor component analysis."""
