"""Exports, and the papers' verdicts."""
