"""Metrics and scikit-learn scorers that know the order of the grades."""

from aeon_ordinal.metrics._ordinal import (
    average_mean_absolute_error,
    linear_kappa,
    log_loss,
    maximum_mean_absolute_error,
    mean_absolute_error,
    off_by_k_accuracy,
    quadratic_kappa,
    ranked_probability_score,
)
from aeon_ordinal.metrics._scorer import OrdinalScorer, get_scorer, get_scorer_names

__all__ = [
    "OrdinalScorer",
    "average_mean_absolute_error",
    "get_scorer",
    "get_scorer_names",
    "linear_kappa",
    "log_loss",
    "maximum_mean_absolute_error",
    "mean_absolute_error",
    "off_by_k_accuracy",
    "quadratic_kappa",
    "ranked_probability_score",
]
