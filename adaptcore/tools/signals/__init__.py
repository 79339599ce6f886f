"""Separating the channels of a recording or a table."""
