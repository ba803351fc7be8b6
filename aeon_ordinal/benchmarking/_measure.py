"""The work of one cell, as done inside a sandbox."""

import ctypes
import gc
import warnings
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier
from numba.core.event import install_timer
from sklearn.base import BaseEstimator, clone

from aeon_ordinal._typing import Collection
from aeon_ordinal.benchmarking._cells import Cell, Outcome
from aeon_ordinal.benchmarking._data import Dataset
from aeon_ordinal.benchmarking._groups import fit
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.metrics._ranks import ranked_proba

_TINY_CASES_PER_GRADE, _TINY_CHANNELS, _TINY_LENGTH = 5, 2, 32
_TINY_CONTRACT_MINUTES = 0.5 / 60
_WARM_UP_ROUNDS = 3

_warmed: set[tuple] = set()


def warm_up(cell: Cell, data: Dataset) -> None:
    """Import and compile what the cell needs, by fitting on a little of its data."""
    first = np.atleast_2d(data.X[0])
    layout = cell.estimator, type(data.X), first.dtype, len(first) > 1, cell.gets_groups
    if layout not in _warmed:
        _warmed.add(layout)
        X, y = _tiny(data, data.splits[cell.resample][0])
        groups = np.arange(len(y)) if cell.gets_groups else None
        contracts = {
            name: _TINY_CONTRACT_MINUTES
            for name, value in cell.model.get_params().items()
            if name.endswith("limit_in_minutes") and value
        }
        model = clone(cell.model).set_params(**contracts)
        # So little data may not suit the estimator. The real fit reports real faults.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            # Compiling uses up a contract, so one round may not reach all the code.
            for _ in range(_WARM_UP_ROUNDS if contracts else 1):
                if not _timed(lambda: fit(clone(model), X, y, groups).predict(X))[2]:
                    break
        gc.collect()
        gc.freeze()  # later collections, timed or not, skip what was just imported
    gc.collect()
    # glibc keeps freed memory, and a cell that reused it would seem to need none.
    with suppress(AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def measure(cell: Cell, data: Dataset) -> Outcome:
    """Fit and predict, timing both."""
    train, test = data.splits[cell.resample]
    X_train, y_train = data.take(train)
    X_test, y_test = data.take(test)
    groups = (
        data.groups[train] if data.groups is not None and cell.gets_groups else None
    )
    model = clone(cell.model)  # unpickled numba functions would lack their cache
    with warnings.catch_warnings(record=True) as caught:
        _, fit_seconds, _ = _timed(lambda: fit(model, X_train, y_train, groups))
        predicted, predict_seconds, _ = _timed(lambda: model.predict(X_test))
        proba = model.predict_proba(X_test) if _has_proba(model) else None
    scale = OrdinalScale(range(len(data.grades)))
    predictions = pd.DataFrame(
        {"case": test, "true": y_test, "predicted": scale.ranks(predicted)}
    )
    if data.groups is not None:
        predictions["group"] = data.groups[test]
    if proba is not None:
        _, proba = ranked_proba(y_test, proba, scale, model.classes_)
        predictions = predictions.join(pd.DataFrame(proba).add_prefix("p_"))
    costs = {"fit_seconds": fit_seconds, "predict_seconds": predict_seconds}
    message = "\n".join(dict.fromkeys(str(warning.message) for warning in caught))
    return Outcome("finished", predictions, costs, message)


def _timed[R](work: Callable[[], R]) -> tuple[R, float, float]:
    """Return the result, the seconds of work, and the seconds that numba compiled."""
    compiling: list[float] = []
    with install_timer("numba:compiler_lock", compiling.append):
        start = perf_counter()
        result = work()
        seconds = perf_counter() - start
    return result, seconds - sum(compiling), sum(compiling)


def _tiny(data: Dataset, train: np.ndarray) -> tuple[Collection, np.ndarray]:
    nth = pd.Series(train).groupby(data.ranks[train]).cumcount().to_numpy()
    X, y = data.take(train[nth < _TINY_CASES_PER_GRADE])
    corner = (slice(_TINY_CHANNELS), slice(_TINY_LENGTH))
    cases = [case[corner[-case.ndim :]].copy() for case in X]
    return (np.stack(cases) if isinstance(X, np.ndarray) else cases), y


def _has_proba(model: BaseEstimator) -> bool:
    """Tell probabilities from the one-hot predictions that aeon gives for them."""
    if getattr(type(model), "_predict_proba", None) is BaseClassifier._predict_proba:
        return False
    if type(model).__module__.startswith(("aeon.", "aeon_ordinal.classification.")):
        model = getattr(model, "estimator_", model)
    return hasattr(model, "predict_proba")
