"""Learners on plain arrays."""
