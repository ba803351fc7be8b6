"""Users' tables of features, checked in one place."""

from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from aeon_ordinal._typing import TableLike

_GROUPS = "aeon_ordinal.groups"


def stack_cases(X: TableLike) -> TableLike:
    """Make a list of series a 3D array, and masked values NaN. Leave all else."""
    if np.ma.isMaskedArray(X):
        return np.ma.filled(X.astype(np.float64), np.nan)
    if not (isinstance(X, list) and len(X) and np.ndim(X[0]) == 2):
        return X
    for number, case in enumerate(X):
        if np.shape(case) != np.shape(X[0]):
            raise ValueError(
                f"X must be a table, but case 0 has shape {np.shape(X[0])} and case "
                f"{number} has {np.shape(case)}. Make features from the series first."
            )
    return np.stack(X)


def check_table(
    estimator: BaseEstimator,
    X: TableLike,
    fitting: bool,
    largest: float,
    allow_nan: bool,
) -> np.ndarray:
    """Return cases as rows of floats, and record or check their columns."""
    table = validate_data(
        estimator, X, reset=fitting, dtype=["f8", "f4"], ensure_all_finite=False
    )
    table = table.view(table.dtype.type)  # a model keeps no note that came with it
    if -largest <= float(table.min()) <= float(table.max()) <= largest:
        return table
    bad = np.abs(table, dtype=float) > largest
    if not allow_nan:
        bad |= np.isnan(table)
    if bad.any():
        case, column = np.unravel_index(bad.argmax(), bad.shape)
        names = getattr(estimator, "feature_names_in_", range(table.shape[1]))
        cure = (
            "Mark a missing one with NaN."
            if allow_nan
            else "Fill in NaN first: see SimpleImputer, or replace_nans in Catch22."
        )
        raise ValueError(
            f"Case {case} holds {table[case, column]} in column {names[column]!r}, but "
            f"values must be finite and within ±{largest}. {cure}"
        )
    return table


def check_groups(groups: ArrayLike | None, n_cases: int) -> np.ndarray | None:
    """Number each case's group, in the order in which the groups first appear."""
    if groups is None:
        return None
    codes = pd.factorize(pd.Series(groups))[0] if np.ndim(groups) else np.empty(0)
    if len(codes) != n_cases:
        raise ValueError(
            f"groups must name a group for each of the {n_cases} cases; got "
            f"{len(codes)} names."
        )
    if codes.min() < 0:
        raise ValueError(f"The group of case {codes.argmin()} is missing. Give it one.")
    return codes


def note_groups(table: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Note the rows' groups in a table's dtype, for the next step of a pipeline."""
    note = dict(table.dtype.metadata or ()) | {_GROUPS: (groups, _checksum(table))}
    return table.view(np.dtype(table.dtype.type, metadata=note))


def noted_groups(X: TableLike) -> np.ndarray | None:
    """Return the groups that were noted in a table, unless its rows have changed."""
    if isinstance(X, np.ndarray) and _GROUPS in (note := dict(X.dtype.metadata or ())):
        groups, checksum = note[_GROUPS]
        return groups if checksum == _checksum(X) else None
    return None


def _checksum(table: np.ndarray) -> int:
    return crc32(np.ascontiguousarray(table).view(np.uint8).data)


def check_weights(sample_weight: ArrayLike | None, n_cases: int) -> np.ndarray:
    """Return a weight for each case."""
    if sample_weight is None:
        return np.ones(n_cases)
    weights = np.asarray(sample_weight, float)
    if weights.shape != (n_cases,):
        raise ValueError(
            f"sample_weight must have the shape {(n_cases,)}; got {weights.shape}."
        )
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError(
            "sample_weight must be finite and not negative, and the weights cannot all "
            f"be zero; they run from {weights.min()} to {weights.max()}."
        )
    return weights
