"""Separating photographs."""
