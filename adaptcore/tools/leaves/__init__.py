"""Cleaning both sides of a thin page."""
