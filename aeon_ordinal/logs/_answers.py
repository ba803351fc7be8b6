"""The table in which a grader answers."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeon_ordinal._series import clean
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.labels import OrdinalScale

if TYPE_CHECKING:
    from xarray import DataArray

GRADES = ["grade", "lowest", "highest"]


def probability_columns(grades: Iterable[object]) -> list[str]:
    return [f"p_{grade}" for grade in grades]


def blank(grades: np.ndarray, n_rows: int, reason: str) -> pd.DataFrame:
    """Return flagged rows that have no grade."""
    none = as_grades(np.full(n_rows, -1), grades)
    chances = dict.fromkeys(probability_columns(grades), np.nan)
    flags = {"unusual": True, "reason": reason}
    return pd.DataFrame(dict.fromkeys(GRADES, none) | chances | flags)


def answer(
    classifier: OrdinalShapeletClassifier, X: DataArray, monotone: bool, coverage: float
) -> pd.DataFrame:
    """Return each case's grade, interval, probabilities and flags."""
    grades = classifier.order_
    ranks = OrdinalScale(grades).ranks
    cases = clean(classifier, X)
    own = classifier._predict_proba(cases)  # once, for the timeline and the intervals
    timeline = classifier._timeline(X, own, monotone)
    decided = ranks(timeline.iloc[:, 0])
    lowest, highest = map(ranks, classifier._interval(cases, own, coverage).T)
    # An interval is of one window, but the past may move the grade outside it.
    found = decided, np.minimum(lowest, decided), np.maximum(highest, decided)
    proba = np.zeros((len(timeline), len(grades)))
    proba[:, ranks(timeline.columns[1:])] = timeline.iloc[:, 1:]
    table = pd.DataFrame(
        {name: as_grades(r, grades) for name, r in zip(GRADES, found, strict=True)}
    )
    table[probability_columns(grades)] = proba
    return table.join(classifier.check(X).reset_index(drop=True))


def as_grades(ranks: np.ndarray, grades: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(ranks, pd.Index(grades.tolist()), ordered=True)
