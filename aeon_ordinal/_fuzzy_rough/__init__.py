"""Fuzzy-rough feature selection, on plain arrays.

A *table* has shape (cases, width, features): a feature is ``width`` numbers, which is
one for a column and more for a channel. Every distance is squared. Single precision
only rules pairs and candidates out, with a margin; results come from double precision.
"""
