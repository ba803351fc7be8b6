"""Estimators by name: ours, the peers and the rest of aeon's."""

import sys
from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from aeon_ordinal._discovery import all_estimators
from aeon_ordinal._extras import import_extra
from aeon_ordinal.benchmarking._names import Given, by_name
from aeon_ordinal.benchmarking._wrappers import MedianDecision, RoundedRegressor

CONTRACT_SECONDS = 30.0
"""The time that each slow peer is given to fit, unless told otherwise."""

OURS = "OrdinalShapeletClassifier"


def _aeon(path: str, **params: object) -> BaseEstimator:
    """Build one of aeon's estimators, importing no more of aeon than it needs."""
    module, _, name = path.rpartition(".")
    cls = getattr(import_module(f"aeon.{module}"), name)
    if cls.get_class_tag("python_dependencies") == "torch":
        import_extra("torch")
    return cls(**params)


def _ordinal_minirocket() -> BaseEstimator:
    """Build O-MiniRocket (Ayllón-Gavilán and others, arXiv 2306.10084)."""
    head = GridSearchCV(
        import_extra("skordinal.classifiers").LogisticAT(),
        {"alpha": np.logspace(-3, 3, 7).tolist()},
        scoring="neg_mean_absolute_error",
        cv=5,
    )
    features = _aeon("transformations.collection.convolution_based.MiniRocket")
    return make_pipeline(features, StandardScaler(), head)


def _catch22_boosting() -> BaseEstimator:
    """Build gradient boosting on the catch22 features, mean and spread of channels."""
    features = _aeon(
        "transformations.collection.feature_based.Catch22",
        catch24=True,
        replace_nans=True,
    )
    # The default of 20 cases in a leaf allows few splits, or none, on a small set.
    trees = HistGradientBoostingClassifier(
        min_samples_leaf=5, max_features=0.3, l2_regularization=1.0
    )
    return MedianDecision(make_pipeline(features, trees))


_QUANT = "classification.interval_based.QUANTClassifier"
_UNLIMITED: dict[str, Callable[[], BaseEstimator]] = {
    "RDST": lambda: _aeon("classification.shapelet_based.RDSTClassifier"),
    "QUANT": lambda: _aeon(_QUANT),
    "QUANT-median": lambda: MedianDecision(_aeon(_QUANT)),
    "QUANT-ranks": lambda: RoundedRegressor(
        _aeon("regression.interval_based.QUANTRegressor")
    ),
    "MiniRocket": lambda: _aeon(
        "classification.convolution_based.MiniRocketClassifier"
    ),
    "MultiRocket-Hydra": lambda: _aeon(
        "classification.convolution_based.MultiRocketHydraClassifier"
    ),
    "O-MiniRocket": _ordinal_minirocket,
    "Catch22-boosting": _catch22_boosting,
    "Median": lambda: MedianDecision(DummyClassifier()),
}
_CONTRACTED = {
    "DrCIF": "interval_based.DrCIFClassifier",
    "ShapeletTransformClassifier": "shapelet_based.ShapeletTransformClassifier",
    "OrdinalTDE": "ordinal_classification.OrdinalTDE",
}
PEERS = (*_UNLIMITED, *_CONTRACTED)
_GROUPS = {
    "ours": (OURS,),
    "peers": PEERS,
    "default": (OURS, "QUANT", "MiniRocket", "Median"),
}


def make_estimator(name: str, contract: float = CONTRACT_SECONDS) -> BaseEstimator:
    """Build a classifier from its name.

    Parameters
    ----------
    name : str
        One of ``PEERS``, or the class name of a classifier here or in aeon.
    contract : float, default=30
        The seconds that the peers DrCIF, ShapeletTransformClassifier and OrdinalTDE
        are given to fit. With 0 they run in full, on aeon's defaults.

    Examples
    --------
    >>> make_estimator("DrCIF", contract=120)
    DrCIFClassifier(time_limit_in_minutes=2.0)
    """
    if not 0 <= contract < np.inf:
        raise ValueError(f"contract must be 0 or more seconds; got {contract!r}.")
    if name in _UNLIMITED:
        return _UNLIMITED[name]()
    if name in _CONTRACTED:
        path = f"classification.{_CONTRACTED[name]}"
        return _aeon(path, time_limit_in_minutes=contract / 60)
    # Importing this loads most of aeon, and torch, which few cells need.
    from aeon.utils.discovery import all_estimators as aeon_estimators

    known = [*_GROUPS, *PEERS]
    for discover in all_estimators, aeon_estimators:
        classes = dict(discover("classifier"))
        if name in classes:
            return classes[name]()
        known += classes
    raise ValueError(
        f"Unknown estimator {name!r}. The nearest names are "
        f"{get_close_matches(name, known, cutoff=0)}."
    )


def resolve_estimators(
    estimators: Given[BaseEstimator], contract: float
) -> dict[str, BaseEstimator]:
    """Turn names, groups of names and objects into named objects."""
    named = by_name(estimators, "estimator", _GROUPS, _default_name)
    resolved = {}
    for name, (estimator, from_group) in named.items():
        if isinstance(estimator, str):
            try:
                estimator = make_estimator(estimator, contract)
            except ModuleNotFoundError as error:
                if not from_group:
                    raise
                print(f"Leaving out {name}. {error}", file=sys.stderr)
                continue
        if isinstance(estimator, type) or not hasattr(estimator, "predict"):
            raise TypeError(
                f"The estimator {name!r} must be a name or a classifier object; got "
                f"{estimator!r}."
            )
        resolved[name] = estimator
    return resolved


def _default_name(estimator: BaseEstimator) -> str:
    return estimator if isinstance(estimator, str) else type(estimator).__name__
