"""Handing the training groups to the estimators that can use them."""

import numpy as np
from aeon.base import BaseCollectionEstimator
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from aeon_ordinal._typing import Collection
from aeon_ordinal.benchmarking._settings import is_ours
from aeon_ordinal.benchmarking._wrappers import MedianDecision
from aeon_ordinal.datasets import with_metadata


def takes_groups(model: BaseEstimator) -> bool:
    """Whether there is a way to give the estimator groups."""
    return _reads_labelled(model) or bool(_group_keywords(model))


def fit(
    model: BaseEstimator, X: Collection, y: np.ndarray, groups: np.ndarray | None
) -> BaseEstimator:
    """Fit an estimator, giving it the groups in each way that it takes them."""
    if groups is None:
        return model.fit(X, y)
    series = with_metadata(X, groups=groups) if _reads_labelled(model) else X
    return model.fit(series, y, **dict.fromkeys(_group_keywords(model), groups))


def _reads_labelled(model: BaseEstimator) -> bool:
    """Whether every part that sees the series is ours. Others would refuse them."""
    if isinstance(model, BaseCollectionEstimator):
        return is_ours(model)
    if isinstance(model, Pipeline):
        steps = [step for _, step in model.steps if step not in (None, "passthrough")]
        last = next((i for i, step in enumerate(steps) if not _gives_series(step)), -1)
        return all(map(_reads_labelled, [*steps[:last], steps[last]]))
    if isinstance(model, VotingClassifier | StackingClassifier):
        return all(_reads_labelled(part) for _, part in model.estimators)
    wraps = isinstance(model, MetaEstimatorMixin | MedianDecision)
    return wraps and _reads_labelled(getattr(model, "estimator", None))


def _gives_series(step: BaseEstimator) -> bool:
    return (
        isinstance(step, BaseCollectionEstimator)
        and step.get_tag("output_data_type", raise_error=False) == "Collection"
    )


def _group_keywords(model: BaseEstimator) -> list[str]:
    """The parameters of ``fit`` that reach our table classifiers, or a splitter."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return [f"{name}__{keyword}" for keyword in _group_keywords(last)]
    if is_ours(model):
        return ["groups"] if has_fit_parameter(model, "groups") else []
    if not isinstance(model, GridSearchCV | RandomizedSearchCV):
        return []
    # A search keeps plain "groups" for its splitter, and passes the others on.
    passed_on = [key for key in _group_keywords(model.estimator) if key != "groups"]
    splits_groups = get_routing_for_object(model.cv).consumes("split", ["groups"])
    return [*passed_on, *splits_groups]
