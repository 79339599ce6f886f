"""Removing an echo from a recording."""
