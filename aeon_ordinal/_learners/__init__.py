"""Ordinal learners on plain arrays.

Each learns the targets "above grade k", one for each grade but the highest, and gives
held-out scores for its training cases, on which probabilities are then calibrated.
"""
