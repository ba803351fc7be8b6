"""Shapelet numerics on plain arrays."""
