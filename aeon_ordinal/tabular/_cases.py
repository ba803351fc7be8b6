"""A table's training cases, in which copies and weights are the same thing."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import check_cv

from aeon_ordinal._typing import Splits
from aeon_ordinal.learners._folds import Folds, _originals, make_folds


class Cases(NamedTuple):
    table: np.ndarray
    ranks: np.ndarray
    weights: np.ndarray
    folds: Folds


def number_folds(
    cv: Splits, table: np.ndarray, labels: np.ndarray, groups: np.ndarray | None
) -> np.ndarray | None:
    """Return the fold in which a user's splits test each case."""
    if cv is None:
        return None
    splits = check_cv(cv, labels, classifier=True).split(table, labels, groups)
    tests = [test for _, test in splits]
    cases = np.concatenate(tests)
    if not np.array_equal(np.sort(cases), np.arange(len(table))):
        raise ValueError(f"cv must test each case once, as KFold does; got {cv!r}.")
    return np.repeat(np.arange(len(tests)), list(map(len, tests)))[cases.argsort()]


def merge_copies(
    table: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray | None,
    given: np.ndarray | None,
) -> Cases:
    """Make copies of a case one case with all their weight, and deal out the folds."""
    codes = _originals(table)
    for key in ranks, groups, given:
        if key is not None:
            codes = pd.factorize(codes * (key.max() + 1) + key)[0]
    firsts = np.unique(codes, return_index=True)[1]
    table, ranks = table[firsts], ranks[firsts]
    groups = None if groups is None else pd.factorize(groups[firsts])[0]
    if given is None:
        folds = make_folds(table, ranks, groups)
    else:
        folds = make_folds(table, ranks, given[firsts], given.max() + 1, False)
        folds = folds._replace(
            units=np.arange(len(table)) if groups is None else groups
        )
    return Cases(table, ranks, np.bincount(codes, weights), folds)
