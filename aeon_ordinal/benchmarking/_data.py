"""The data sets of a comparison, and their resamples."""

import re
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from aeon.datasets.tsc_datasets import tsc_zenodo
from aeon.datasets.tser_datasets import tsr_zenodo

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._params import check_choice
from aeon_ordinal._series import as_cases
from aeon_ordinal._table import check_groups
from aeon_ordinal._typing import Collection, Labels, Order, SeriesLike
from aeon_ordinal.benchmarking._names import Given, by_name
from aeon_ordinal.benchmarking._splits import Split, first_split, next_split
from aeon_ordinal.datasets import (
    BUNDLED_SETS,
    FIELD_SUITE,
    ORDINAL_SUITE,
    SPECTRA_SETS,
    join_cases,
    load_ordinal_splits,
)
from aeon_ordinal.datasets._load import Cases
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._scale import declared_order

_SUITES = {
    "suite": ORDINAL_SUITE,
    "field": FIELD_SUITE,
    "bundled": BUNDLED_SETS,
    "spectra": SPECTRA_SETS,
}
# By convention, the cases of these sets are shuffled as if they were independent.
_PUBLISHED = {*tsc_zenodo, *tsr_zenodo, *ORDINAL_SUITE, *BUNDLED_SETS, *SPECTRA_SETS}
# Its split keeps bottle types apart, and a shuffle would leak them into training.
_NEVER_RESAMPLED = {"EthanolLevel"}

type Source = Path | tuple[SeriesLike | Labels, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """All cases of a set, with their ranks, groups and the split of each resample."""

    X: Collection
    ranks: np.ndarray
    grades: list
    groups: np.ndarray | None
    splits: list[Split]
    is_guessed: bool = False  # two words, of which either may be the higher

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
    splits: str = "auto",
) -> dict[str, Dataset]:
    """Load names, groups of names, paths and arrays as named data sets."""
    check_choice(splits, "splits", ("auto", "own", "shuffle"))
    if datasets is None:
        try:
            return resolve_datasets("spectra", resamples, data_dir, order, splits)
        except ModuleNotFoundError as error:
            print(
                f"Using the bundled sets, whose signal is weak. {error}",
                file=sys.stderr,
            )
            datasets = "bundled"
    resolved = {}
    named: dict[str, tuple[str | Source, bool]] = by_name(
        datasets, "data set", _SUITES, _name
    )
    for name, (source, _) in named.items():
        own_order = order.get(name) if isinstance(order, dict) else order
        names = {name, _name(source) if isinstance(source, str | Path) else name}
        try:
            if isinstance(source, str | Path):
                parts = load_ordinal_splits(source, data_dir, order=own_order)
            else:
                parts = _pairs(source)
            data = resolved[name] = _dataset(parts, own_order)
        except ValueError as error:
            hint = " Here order= is the benchmark's own." * ("order=" in str(error))
            raise ValueError(f"Data set {name!r}: {error}{hint}") from error
        if splits != "own" and names & _NEVER_RESAMPLED:
            continue
        may_hide_groups = len(parts) == 2 and data.groups is None
        cautious = splits == "auto" and may_hide_groups and not names & _PUBLISHED
        if cautious and resamples > 1:
            warnings.warn(
                f"The split of {name!r} may keep subjects apart, so its resamples "
                "change the seeds only. For new splits, give its groups, or if its "
                "cases are independent pass splits='shuffle' (--splits shuffle).",
                stacklevel=3,
            )
        for _ in range(1, resamples):
            data.splits.append(
                data.splits[0]
                if cautious or splits == "own"
                else next_split(data.ranks, data.groups, data.splits)
            )
    return resolved


def _name(source: object) -> str:
    if not isinstance(source, str | Path):
        raise TypeError("Give arrays a name: pass datasets={'name': (X, y)}.")
    return re.sub(r"(?i)(_TRAIN|_TEST)?\.ts$|\.npz$", "", Path(source).absolute().name)


def _pairs(arrays: object) -> list[Cases]:
    if not isinstance(arrays, tuple | list) or len(arrays) not in (2, 4):
        raise ValueError("Pass (X, y) or (X_train, y_train, X_test, y_test).")
    pairs = list(zip(arrays[::2], arrays[1::2], strict=True))
    for X, y in pairs:
        is_series = isinstance(X, np.ndarray | list) or is_labelled(X)
        if not is_series or not len(X) == len(y) > 0:
            raise ValueError(
                "X must be an array, a list of arrays or labelled series, with one "
                f"case for each label; got {type(X).__name__} of length {len(X)} and "
                f"{len(y)} labels."
            )
    return pairs


def _dataset(parts: list[Cases], order: Order) -> Dataset:
    """Join the parts as plain arrays, with the split of resample 0."""
    series = [X for X, _ in parts]
    groups = _groups(series)
    _check_channels(series)
    X, y = join_cases([(_plain(X), y) for X, y in parts])
    order = declared_order(parts[0][1]) if order is None else order
    scale = OrdinalScale.from_labels(y, order)
    ranks = scale.ranks(y)
    if len(parts) == 2:
        train, test = np.split(np.arange(len(ranks)), [len(parts[0][1])])
    else:
        train, test = first_split(ranks, groups)
    grades = scale.grades.tolist()
    return Dataset(
        cast(Collection, X), ranks, grades, groups, [(train, test)], scale.is_guessed
    )


def _plain(X: SeriesLike) -> SeriesLike:
    """Strip labelled series of their coordinates and padding, which peers refuse."""
    if not is_labelled(X):
        return X
    cases = np.asarray(as_cases(X))
    padding = np.isnan(cases).all(axis=1)[:, ::-1].argmin(axis=1)
    ends = cases.shape[2] - padding
    return [case[:, :end] for case, end in zip(cases, ends, strict=True)]


def _check_channels(series: list[SeriesLike]) -> None:
    names = _coordinates(series, "channel")
    if len(names) == 2 and names[0] != names[1]:
        raise ValueError(
            f"The training channels are {names[0]}, but the test channels are "
            f"{names[1]}. Align them, as in X_test.sel(channel=X_train.channel)."
        )


def _groups(series: list[SeriesLike]) -> np.ndarray | None:
    """Number the groups of all parts, which must share none."""
    names = _coordinates(series, "group")
    if not names:
        return None
    if len(names) < len(series):
        raise ValueError("Give the groups of both the training and the test cases.")
    if len(names) == 2 and (both := set(names[0]) & set(names[1])):
        raise ValueError(
            f"The groups {sorted(both, key=str)[:5]} have both training and test "
            "cases. Give different groups different names, or give all the cases "
            "with no split, and they will be split by group."
        )
    pooled = [name for part in names for name in part]
    return check_groups(pooled, len(pooled))


def _coordinates(series: list[SeriesLike], name: str) -> list[list]:
    """List a coordinate's values in each part that has it."""
    labelled = (X for X in series if is_labelled(X))
    return [X[name].values.tolist() for X in labelled if name in X.coords]
