"""The metrics of a comparison, computed from stored predictions."""

import numpy as np
import pandas as pd

from aeon_ordinal.benchmarking._cells import COSTS
from aeon_ordinal.benchmarking._names import Given, by_name
from aeon_ordinal.metrics import OrdinalScorer, get_scorer, get_scorer_names

_TAKEN = {
    *("estimator", "dataset", "resample", "status", "reused", "message", "run_id"),
    *("mean_rank", "unfinished", *COSTS),
}


def resolve_metrics(metrics: Given[OrdinalScorer]) -> dict[str, OrdinalScorer]:
    """Turn names and scorers into named scorers."""
    resolved = {}
    groups = {"all": get_scorer_names()}
    for name, (metric, _) in by_name(metrics, "metric", groups, str).items():
        scorer = get_scorer(metric) if isinstance(metric, str) else metric
        if not isinstance(scorer, OrdinalScorer) or not name.isidentifier():
            raise ValueError(
                "Give a metric by name, or as {'one_word': OrdinalScorer(function)}; "
                f"got {name!r}."
            )
        if name in _TAKEN:
            raise ValueError(f"{name!r} is a column of the results: rename the metric.")
        resolved[name] = scorer
    return resolved


def score(
    predictions: pd.DataFrame | None, n_grades: int, metrics: dict[str, OrdinalScorer]
) -> dict[str, float]:
    """Compute each metric, or NaN where the predictions that it needs are lacking."""
    scores = dict.fromkeys(metrics, np.nan)
    if predictions is None:
        return scores
    ranks = np.arange(n_grades)
    true, predicted = predictions[["true", "predicted"]].to_numpy().T
    proba = probabilities(predictions)
    for name, scorer in metrics.items():
        if not scorer.needs_proba:
            scores[name] = float(scorer.metric(true, predicted, order=ranks))
        elif proba.size:
            scores[name] = float(scorer.metric(true, proba, order=ranks, classes=ranks))
    return scores


def probabilities(predictions: pd.DataFrame) -> np.ndarray:
    """Return a column for each rank, or none if the estimator gave no probabilities."""
    return predictions.filter(like="p_").to_numpy()
