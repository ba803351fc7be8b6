"""The data sets of a comparison, and their resamples."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from aeon.benchmarking.resampling import (
    resample_data_indices,
    stratified_resample_data_indices,
)
from sklearn.model_selection import train_test_split

from aeon_ordinal._typing import Collection, Labels, Order
from aeon_ordinal.benchmarking._names import Given, by_name
from aeon_ordinal.datasets import (
    BUNDLED_SETS,
    ORDINAL_SUITE,
    SPECTRA_SETS,
    join_cases,
    load_ordinal_splits,
)
from aeon_ordinal.datasets._load import Cases
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._scale import declared_order

_GROUPS = {"suite": ORDINAL_SUITE, "bundled": BUNDLED_SETS, "spectra": SPECTRA_SETS}
# Its split keeps bottle types apart, and a shuffle would leak them into training.
_NEVER_RESAMPLED = {"EthanolLevel"}
_TEST_SIZE = 0.3

type Source = Path | tuple[Collection | Labels, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """All cases of a set, with their ranks and the split of each resample."""

    X: Collection
    ranks: np.ndarray
    grades: list
    splits: list[tuple[np.ndarray, np.ndarray]]

    def take(self, cases: np.ndarray) -> tuple[Collection, np.ndarray]:
        """Return a copy of some cases, and their ranks."""
        if isinstance(self.X, np.ndarray):
            return self.X[cases], self.ranks[cases]
        return [self.X[case].copy() for case in cases], self.ranks[cases]


def resolve_datasets(
    datasets: Given[Source] | None,
    resamples: int,
    data_dir: str | Path | None,
    order: Order | dict[str, Order],
) -> dict[str, Dataset]:
    """Load names, groups of names, paths and arrays as named data sets."""
    if datasets is None:
        try:
            return resolve_datasets("spectra", resamples, data_dir, order)
        except ModuleNotFoundError as error:
            print(
                f"Using the bundled sets, whose signal is weak. {error}",
                file=sys.stderr,
            )
            datasets = "bundled"
    resolved = {}
    named: dict[str, tuple[str | Source, bool]] = by_name(
        datasets, "data set", _GROUPS, _name
    )
    for name, (source, _) in named.items():
        own_order = order.get(name) if isinstance(order, dict) else order
        is_path = isinstance(source, str | Path)
        fixed = _NEVER_RESAMPLED & {name, _name(source) if is_path else name}
        try:
            if isinstance(source, str | Path):
                parts = load_ordinal_splits(source, data_dir, order=own_order)
            else:
                parts = _pairs(source)
            resolved[name] = _dataset(parts, own_order, 1 if fixed else resamples)
        except ValueError as error:
            hint = " Here order= is the benchmark's own." * ("order=" in str(error))
            raise ValueError(f"Data set {name!r}: {error}{hint}") from error
    return resolved


def _name(source: object) -> str:
    if not isinstance(source, str | Path):
        raise TypeError("Give arrays a name: pass datasets={'name': (X, y)}.")
    return re.sub(r"(_TRAIN|_TEST)?\.ts$", "", Path(source).absolute().name)


def _pairs(arrays: object) -> list[Cases]:
    if not isinstance(arrays, tuple | list) or len(arrays) not in (2, 4):
        raise ValueError("Pass (X, y) or (X_train, y_train, X_test, y_test).")
    pairs = list(zip(arrays[::2], arrays[1::2], strict=True))
    for X, y in pairs:
        if not isinstance(X, np.ndarray | list) or not len(X) == len(y) > 0:
            raise ValueError(
                "X must be an array, or a list of arrays, with one case for each "
                f"label; got {type(X).__name__} of length {len(X)} and {len(y)} labels."
            )
    return pairs


def _dataset(parts: list[Cases], order: Order, resamples: int) -> Dataset:
    X, y = join_cases(parts)
    order = declared_order(parts[0][1]) if order is None else order
    scale = OrdinalScale.from_labels(y, order)
    ranks = scale.ranks(y)
    cases = np.arange(len(ranks))
    if len(parts) == 2:
        train, test = np.split(cases, [len(parts[0][1])])
    else:
        strata = None if 1 in np.bincount(ranks) else ranks
        train, test = train_test_split(
            cases, test_size=_TEST_SIZE, stratify=strata, random_state=0
        )
    # aeon stratifies only where both splits hold the same grades.
    same_grades = set(ranks[train]) == set(ranks[test])
    resample = (
        stratified_resample_data_indices if same_grades else resample_data_indices
    )
    pool = np.concatenate([train, test])
    splits = [(train, test)]
    for seed in range(1, resamples):
        new_train, new_test = resample(ranks[train], ranks[test], random_state=seed)
        splits.append((pool[new_train], pool[new_test]))
    return Dataset(X, ranks, scale.grades.tolist(), splits)
