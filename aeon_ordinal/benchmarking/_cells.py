"""The cells of a comparison: one estimator on one resample of one data set."""

from dataclasses import dataclass, field

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from aeon_ordinal.benchmarking._data import Dataset
from aeon_ordinal.benchmarking._groups import takes_groups
from aeon_ordinal.benchmarking._settings import configure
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
    gets_groups: bool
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
    estimators: dict[str, BaseEstimator],
    datasets: dict[str, Dataset],
    withhold_groups: bool = False,
) -> list[Cell]:
    """List the cells, resample by resample, so that an early stop leaves whole ones."""
    versions = {name: code_versions(clone(model)) for name, model in estimators.items()}
    cells = []
    for dataset, data in datasets.items():
        data_hash = joblib.hash((data.X, data.ranks, data.groups))
        offered = data.groups is not None and not withhold_groups
        for resample, split in enumerate(data.splits):
            for name, estimator in estimators.items():
                model = configure(
                    estimator,
                    resample,
                    OrdinalScale._fitted(np.array(data.grades), data.is_guessed),
                )
                grouped = offered and takes_groups(model)
                identity = data_hash, len(data.grades), split, grouped, versions[name]
                key = settings_hash((model, identity))
                cells.append(
                    Cell(name, dataset, resample, model, grouped, versions[name], key)
                )
    return sorted(cells, key=lambda cell: cell.resample)
