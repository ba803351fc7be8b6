"""Metrics and scikit-learn scorers that know the order of grades, or a class tree."""

from aeon_ordinal.metrics._hierarchical import (
    hierarchical_f_measure,
    hierarchical_precision,
    hierarchical_recall,
    tree_induced_error,
)
from aeon_ordinal.metrics._ordinal import (
    average_mean_absolute_error,
    confidence_minus_accuracy,
    linear_kappa,
    log_loss,
    maximum_mean_absolute_error,
    mean_absolute_error,
    off_by_k_accuracy,
    quadratic_kappa,
    ranked_probability_score,
)
from aeon_ordinal.metrics._scorer import (
    HierarchicalScorer,
    OrdinalScorer,
    get_scorer,
    get_scorer_names,
)

__all__ = [
    "HierarchicalScorer",
    "OrdinalScorer",
    "average_mean_absolute_error",
    "confidence_minus_accuracy",
    "get_scorer",
    "get_scorer_names",
    "hierarchical_f_measure",
    "hierarchical_precision",
    "hierarchical_recall",
    "linear_kappa",
    "log_loss",
    "maximum_mean_absolute_error",
    "mean_absolute_error",
    "off_by_k_accuracy",
    "quadratic_kappa",
    "ranked_probability_score",
    "tree_induced_error",
]
