"""The metrics as scikit-learn scorers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.metrics import _ordinal
from aeon_ordinal.metrics._ranks import common_scale


@dataclass(frozen=True)
class OrdinalScorer:
    """A metric as a scikit-learn scorer: errors are negated, so higher is better.

    Parameters
    ----------
    metric : callable
        Called as ``metric(y_true, y_pred, order=...)``.
    greater_is_better : bool, default=False
        Whether the metric is a score rather than an error.
    needs_proba : bool, default=False
        Whether to call ``metric(y_true, y_proba, order=..., classes=...)`` instead.
    order : sequence, optional
        All grades, lowest first. By default the fitted estimator's ``order_``, also
        from inside a pipeline or a search, else the order of the labels.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from aeon_ordinal.metrics import mean_absolute_error
    >>> model = DummyClassifier().fit([[0]] * 4, [10, 10, 20, 30])
    >>> OrdinalScorer(mean_absolute_error)(model, [[0]], [30])
    -2.0
    """

    metric: Callable[..., float]
    greater_is_better: bool = False
    needs_proba: bool = False
    order: Any = None

    def __call__(self, estimator: Any, X: Any, y: ArrayLike) -> float:
        """Score the fitted ``estimator`` on ``X`` and ``y``."""
        order = _fitted_scale(estimator, y).grades if self.order is None else self.order
        if self.needs_proba:
            proba = estimator.predict_proba(X)
            value = self.metric(y, proba, order=order, classes=estimator.classes_)
        else:
            value = self.metric(y, estimator.predict(X), order=order)
        return value if self.greater_is_better else -value


_SCORERS = {
    "mae": OrdinalScorer(_ordinal.mean_absolute_error),
    "amae": OrdinalScorer(_ordinal.average_mean_absolute_error),
    "mmae": OrdinalScorer(_ordinal.maximum_mean_absolute_error),
    "accuracy": OrdinalScorer(partial(_ordinal.off_by_k_accuracy, k=0), True),
    "off_by_one": OrdinalScorer(_ordinal.off_by_k_accuracy, True),
    "linear_kappa": OrdinalScorer(_ordinal.linear_kappa, True),
    "quadratic_kappa": OrdinalScorer(_ordinal.quadratic_kappa, True),
    "rps": OrdinalScorer(_ordinal.ranked_probability_score, needs_proba=True),
    "log_loss": OrdinalScorer(_ordinal.log_loss, needs_proba=True),
}


def get_scorer_names() -> list[str]:
    """List the names that :func:`get_scorer` takes.

    Examples
    --------
    >>> get_scorer_names()[:3]
    ['mae', 'amae', 'mmae']
    """
    return list(_SCORERS)


def get_scorer(name: str, *, order: Any = None, **params: Any) -> OrdinalScorer:
    """Return a metric as a scorer, for scikit-learn's ``scoring=``.

    Parameters
    ----------
    name : str
        One of :func:`get_scorer_names`.
    order : sequence, optional
        As for :class:`OrdinalScorer`.
    **params
        Passed to the metric, such as ``k=2`` for ``"off_by_one"``.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> model = DummyClassifier().fit([[0]] * 3, [0, 0, 3])
    >>> get_scorer("mae", order=[0, 1, 2, 3])(model, [[0]], [3])
    -3.0
    """
    if name not in _SCORERS:
        raise ValueError(f"Unknown metric {name!r}. Choose from {list(_SCORERS)}.")
    scorer = _SCORERS[name]
    return replace(scorer, metric=partial(scorer.metric, **params), order=order)


def _fitted_scale(estimator: Any, y: ArrayLike) -> OrdinalScale:
    """Find the scale of a fitted estimator, looking inside whatever wraps it."""
    inner = estimator
    while not hasattr(inner, "order_"):
        steps = getattr(inner, "steps_", getattr(inner, "steps", None))
        steps = steps or getattr(inner, "ensemble_", None)
        inner = steps[-1][1] if steps else getattr(inner, "best_estimator_", None)
        if inner is None:
            return common_scale(y, estimator.classes_)
    try:
        return OrdinalScale.from_labels(y, inner.order_)
    except ValueError:
        # An order read from a training fold lacks the grades that the fold lacks.
        wider = common_scale(y, inner.order_)
        if (np.diff(wider.ranks(inner.order_)) < 0).any():
            raise
        return wider
