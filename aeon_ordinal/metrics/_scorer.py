"""The metrics as scikit-learn scorers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.metadata_routing import MetadataRequest

from aeon_ordinal._frames import check_case_order
from aeon_ordinal._params import params_named
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._typing import Hierarchy, Order, SeriesLike
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._scale import declared_order
from aeon_ordinal.metrics import _hierarchical, _ordinal
from aeon_ordinal.metrics._ranks import common_scale, model_scale


class _Scorer(ABC):
    """What scikit-learn asks of a scorer: to take weights, and to request them."""

    metric: Callable[..., float]
    _weight_request: bool | str | None = None

    def __call__(
        self,
        estimator: BaseEstimator,
        X: SeriesLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Score the fitted ``estimator`` on ``X`` and ``y``."""
        check_case_order(X, y)
        check_case_order(X, sample_weight, "sample_weight")
        metric = self.metric
        if sample_weight is not None:
            metric = partial(metric, sample_weight=sample_weight)
        return self._score(metric, estimator, X, y)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing should pass weights, or under which name."""
        vars(self)["_weight_request"] = sample_weight
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """Return the metadata that this scorer asks for."""
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches ask this where routing is off."""
        return "sample_weight" in signature(self.metric).parameters

    @abstractmethod
    def _score(
        self,
        metric: Callable[..., float],
        estimator: BaseEstimator,
        X: SeriesLike,
        y: ArrayLike,
    ) -> float:
        """Apply the metric to the estimator's predictions, so that higher is better."""


@dataclass(frozen=True)
class OrdinalScorer(_Scorer):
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
        from inside a pipeline or a search; else the ``order`` given to any of its
        parts; else that of an ordered Categorical, or of its ``classes_``.
    best_at_zero : bool, default=False
        Whether the metric is a signed error, whose size alone is to be scored.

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
    order: Order = None
    best_at_zero: bool = False

    def _score(
        self,
        metric: Callable[..., float],
        estimator: BaseEstimator,
        X: SeriesLike,
        y: ArrayLike,
    ) -> float:
        order = _fitted_scale(estimator, y).grades if self.order is None else self.order
        if self.needs_proba:
            proba = estimator.predict_proba(X)
            value = metric(y, proba, order=order, classes=estimator.classes_)
        else:
            value = metric(y, estimator.predict(X), order=order)
        if self.best_at_zero:
            return -abs(value)
        return value if self.greater_is_better else -value


@dataclass(frozen=True)
class HierarchicalScorer(_Scorer):
    """A metric on a tree of classes as a scikit-learn scorer; higher is better.

    Parameters
    ----------
    metric : callable
        Called as ``metric(y_true, y_pred, hierarchy=...)``.
    greater_is_better : bool, default=False
        Whether the metric is a score rather than an error.
    hierarchy : LabelTree, dict or str, optional
        By default the estimator's own, also from inside a pipeline or a search.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from aeon_ordinal.metrics import tree_induced_error
    >>> model = DummyClassifier().fit([[0]] * 3, ["ok", "ok", "ill/mild"])
    >>> HierarchicalScorer(tree_induced_error, hierarchy="/")(model, [[0]], ["ill"])
    -2.0
    """

    metric: Callable[..., float]
    greater_is_better: bool = False
    hierarchy: Hierarchy = None

    def _score(
        self,
        metric: Callable[..., float],
        estimator: BaseEstimator,
        X: SeriesLike,
        y: ArrayLike,
    ) -> float:
        tree = _own_hierarchy(estimator) if self.hierarchy is None else self.hierarchy
        value = metric(y, estimator.predict(X), hierarchy=tree)
        return value if self.greater_is_better else -value


_ORDINAL = {
    "mae": OrdinalScorer(_ordinal.mean_absolute_error),
    "amae": OrdinalScorer(_ordinal.average_mean_absolute_error),
    "mmae": OrdinalScorer(_ordinal.maximum_mean_absolute_error),
    "accuracy": OrdinalScorer(partial(_ordinal.off_by_k_accuracy, k=0), True),
    "off_by_one": OrdinalScorer(_ordinal.off_by_k_accuracy, True),
    "linear_kappa": OrdinalScorer(_ordinal.linear_kappa, True),
    "quadratic_kappa": OrdinalScorer(_ordinal.quadratic_kappa, True),
    "rps": OrdinalScorer(_ordinal.ranked_probability_score, needs_proba=True),
    "log_loss": OrdinalScorer(_ordinal.log_loss, needs_proba=True),
    "confidence_minus_accuracy": OrdinalScorer(
        _ordinal.confidence_minus_accuracy, needs_proba=True, best_at_zero=True
    ),
}
_HIERARCHICAL = {
    "tie": HierarchicalScorer(_hierarchical.tree_induced_error),
    "h_precision": HierarchicalScorer(_hierarchical.hierarchical_precision, True),
    "h_recall": HierarchicalScorer(_hierarchical.hierarchical_recall, True),
    "h_f_measure": HierarchicalScorer(_hierarchical.hierarchical_f_measure, True),
}
_SCORERS: dict[str, OrdinalScorer | HierarchicalScorer] = {**_ORDINAL, **_HIERARCHICAL}


def get_scorer_names(*, hierarchical: bool = False) -> list[str]:
    """List the names that :func:`get_scorer` takes for grades, or for class trees.

    Examples
    --------
    >>> get_scorer_names()[:3]
    ['mae', 'amae', 'mmae']
    >>> get_scorer_names(hierarchical=True)
    ['tie', 'h_precision', 'h_recall', 'h_f_measure']
    """
    return list(_HIERARCHICAL if hierarchical else _ORDINAL)


def get_scorer(
    name: str, *, order: Order = None, hierarchy: Hierarchy = None, **params: object
) -> OrdinalScorer | HierarchicalScorer:
    """Return a metric as a scorer, for scikit-learn's ``scoring=``.

    Parameters
    ----------
    name : str
        One of :func:`get_scorer_names`.
    order : sequence, optional
        As for :class:`OrdinalScorer`.
    hierarchy : LabelTree, dict or str, optional
        As for :class:`HierarchicalScorer`.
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
    given = {"order": order, "hierarchy": hierarchy}
    own, other = ("order", "hierarchy") if name in _ORDINAL else ("hierarchy", "order")
    if given[other] is not None:
        raise ValueError(f"The metric {name!r} takes {own}=, not {other}=.")
    metric = partial(scorer.metric, **params)
    if isinstance(scorer, OrdinalScorer):
        return replace(scorer, metric=metric, order=order)
    return replace(scorer, metric=metric, hierarchy=hierarchy)


def _own_hierarchy(estimator: BaseEstimator) -> Hierarchy:
    """Find the hierarchy given to an estimator, or to any of its parts."""
    whole = getattr(estimator, "best_estimator_", estimator)
    found = params_named(whole, "hierarchy").values()
    if not found:
        raise ValueError(
            f"{type(estimator).__name__} has no hierarchy. Give one to the scorer, as "
            "in get_scorer('tie', hierarchy='/')."
        )
    return next((hierarchy for hierarchy in found if hierarchy is not None), None)


def _given_order(estimator: BaseEstimator) -> Order:
    """Find the order given to one of our estimators among another's parts."""
    whole = getattr(estimator, "best_estimator_", estimator)
    parts = whole.get_params().values() if hasattr(whole, "get_params") else ()
    orders = (getattr(p, "order", None) for p in parts if isinstance(p, CarriesFormat))
    return next((order for order in orders if order is not None), None)


def _fitted_scale(estimator: BaseEstimator, y: ArrayLike) -> OrdinalScale:
    """Find the scale of a fitted estimator, looking inside whatever wraps it."""
    inner = estimator
    while not hasattr(inner, "order_"):
        steps = getattr(inner, "steps_", getattr(inner, "steps", None))
        inner = (
            steps[-1][1]
            if steps
            else getattr(inner, "best_estimator_", getattr(inner, "classifier_", None))
        )
        if inner is None:
            order = _given_order(estimator)
            if order is not None or declared_order(y) is not None:
                return common_scale(y, order=order)
            return model_scale(y, common_scale(estimator.classes_).grades)
    return model_scale(y, inner.order_)
