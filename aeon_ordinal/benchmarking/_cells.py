"""The cells of a comparison: one estimator on one resample of one data set."""

from dataclasses import dataclass, field

import joblib
import pandas as pd
from sklearn.base import BaseEstimator, clone

from aeon_ordinal._typing import Order, Params
from aeon_ordinal.benchmarking._data import Dataset
from aeon_ordinal.benchmarking._version import code_versions, settings_hash
from aeon_ordinal.labels import OrdinalScale

COSTS = ("fit_seconds", "predict_seconds", "peak_memory_mb")


@dataclass(frozen=True, eq=False)
class Cell:
    """A fit to be made. Cells with equal keys are interchangeable."""

    estimator: str
    dataset: str
    resample: int
    model: BaseEstimator
    versions: dict[str, str]
    key: str


@dataclass
class Outcome:
    """What came of a cell."""

    status: str  # "finished", "failed" or "timeout"
    predictions: pd.DataFrame | None = None
    costs: dict[str, float] = field(default_factory=dict)
    message: str = ""
    reused_from: str = ""


def plan_cells(
    estimators: dict[str, BaseEstimator], datasets: dict[str, Dataset]
) -> list[Cell]:
    """List the cells, resample by resample, so that an early stop leaves whole ones."""
    versions = {name: code_versions(clone(model)) for name, model in estimators.items()}
    cells = []
    for dataset, data in datasets.items():
        data_hash = joblib.hash((data.X, data.ranks))
        for resample, split in enumerate(data.splits):
            for name, estimator in estimators.items():
                model = _configure(estimator, resample, OrdinalScale(data.grades))
                identity = data_hash, len(data.grades), split, versions[name]
                key = settings_hash((model, identity))
                cells.append(Cell(name, dataset, resample, model, versions[name], key))
    return sorted(cells, key=lambda cell: cell.resample)


def _configure(
    estimator: BaseEstimator, seed: int, scale: OrdinalScale
) -> BaseEstimator:
    """Copy an estimator, seeded, on one thread and expecting ranks as its labels."""
    model = clone(estimator)
    params = model.get_params()
    changes: Params = {}
    for path, value in params.items():
        owner, _, name = path.rpartition("__")
        if name == "random_state" and value is None:
            changes[path] = seed
        elif name == "n_jobs" and value is not None:
            changes[path] = 1
        elif name == "order" and _is_ours(params.get(owner, model)):
            _check_order(value, scale)
            changes[path] = list(range(len(scale)))
        elif name == "class_weight" and isinstance(value, dict) and not owner:
            changes[path] = dict(
                zip(scale.ranks(list(value)).tolist(), value.values(), strict=True)
            )
    return model.set_params(**changes)


def _check_order(order: Order, scale: OrdinalScale) -> None:
    grades = scale.grades.tolist()
    own = [] if order is None else OrdinalScale(order).grades.tolist()
    if [g for g in own if g in grades] != [g for g in grades if g in own]:
        raise ValueError(
            f"An estimator has order={own}, but a data set's grades are {grades}. "
            "Give the order to the benchmark alone."
        )


def _is_ours(estimator: BaseEstimator) -> bool:
    return any(c.__module__.startswith("aeon_ordinal.") for c in type(estimator).mro())
