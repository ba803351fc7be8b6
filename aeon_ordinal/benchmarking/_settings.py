"""An estimator's settings, adapted to the cell that it runs in."""

from dataclasses import replace
from typing import cast

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier

from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._typing import Order, Params
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.metrics import OrdinalScorer

# These give their parts codes, so the parts' settings never name the user's labels.
_RECODING = CarriesFormat, BaggingClassifier, StackingClassifier, VotingClassifier
_GRIDS = "param_grid", "param_distributions"


def configure(model: BaseEstimator, seed: int, scale: OrdinalScale) -> BaseEstimator:
    """Copy an estimator, seeded, on one thread and expecting ranks as its labels."""
    model = clone(model)
    params = model.get_params()
    ranks = list(range(len(scale)))

    def adapt(path: str, value: object) -> object:
        *steps, name = path.split("__")
        paths = ("__".join(steps[:depth]) for depth in range(len(steps) + 1))
        *outer, owner = (params.get(path, model) for path in paths)
        sees_labels = not any(isinstance(part, _RECODING) for part in outer)
        match name, value:
            case "random_state", None:
                return seed
            case "n_jobs", _ if value is not None:
                return 1
            case "order", _ if is_ours(owner):
                _check_order(cast(Order, value), scale)
                return ranks
            case "cost", list() | tuple() | np.ndarray() if is_ours(owner):
                if getattr(owner, "order", None) is None:
                    scale.cost_matrix(np.asarray(value))  # ranks would hide a guess
            case "scoring", OrdinalScorer() as scorer if scorer.order is not None:
                _check_order(scorer.order, scale)
                return replace(scorer, order=ranks)
            case "class_weight", dict() as weights if sees_labels:
                keys = scale.ranks(np.array(list(weights), dtype=object)).tolist()
                return dict(zip(keys, weights.values(), strict=True))
            case "constant", _ if sees_labels and isinstance(owner, DummyClassifier):
                return None if value is None else int(scale.ranks(np.array([value]))[0])
            case _, dict() as grid if name in _GRIDS:
                prefix = path.removesuffix(name) + "estimator__"
                return {key: adapt_all(prefix + key, grid[key]) for key in grid}
            case _, list() as grids if name in _GRIDS:
                return [adapt(path, grid) for grid in grids]
        return value

    def adapt_all(path: str, choices: object) -> object:
        if not isinstance(choices, list | tuple):  # such as a distribution
            return choices
        return [
            configure(choice, seed, scale)
            if isinstance(choice, BaseEstimator)
            else adapt(path, choice)
            for choice in choices
        ]

    adapted: Params = {path: adapt(path, value) for path, value in params.items()}
    return model.set_params(**{k: v for k, v in adapted.items() if v is not params[k]})


def _check_order(order: Order, scale: OrdinalScale) -> None:
    grades = scale.grades.tolist()
    own = [] if order is None else OrdinalScale(order).grades.tolist()
    if [g for g in own if g in grades] != [g for g in grades if g in own]:
        raise ValueError(
            f"An estimator has order={own}, but a data set's grades are {grades}. "
            "Give the order to the benchmark alone."
        )


def is_ours(estimator: BaseEstimator) -> bool:
    return any(c.__module__.startswith("aeon_ordinal.") for c in type(estimator).mro())
