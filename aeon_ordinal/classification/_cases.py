"""Cleaned cases, which keep what else is known of them as they are cut into batches."""

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Collection
from aeon_ordinal.classification._large import Deferred


class Annotated(list[np.ndarray]):
    """Cases that have static values or dead channels. Others stay plain."""

    def __init__(
        self, cases: Collection, statics: pd.DataFrame, guessed: np.ndarray
    ) -> None:
        super().__init__(cases)
        self.statics = statics
        self.guessed = guessed  # (case, channel): the variance that filling it missed


def annotate(
    cases: Collection, statics: pd.DataFrame | None, guessed: np.ndarray | None = None
) -> Collection:
    if statics is None and guessed is None:
        return cases
    return Annotated(
        cases,
        pd.DataFrame(index=range(len(cases))) if statics is None else statics,
        np.zeros((len(cases), len(cases[0]))) if guessed is None else guessed,
    )


def take_cases(X: Collection, index: np.ndarray | slice) -> Collection:
    """Keep the cases of a slice or a mask."""
    if isinstance(X, np.ndarray):
        return X[index]
    if isinstance(X, Deferred):
        return X.take(index)
    cases = X[index] if isinstance(index, slice) else [X[i] for i in index.nonzero()[0]]
    if isinstance(X, Annotated):
        return Annotated(cases, X.statics.iloc[index], X.guessed[index])
    return cases


def take_all(X: Collection) -> Collection:
    """Have all the cases in memory."""
    return X.take(slice(None)) if isinstance(X, Deferred) else X


def static_values(X: Collection) -> pd.DataFrame:
    return X.statics if isinstance(X, Annotated) else pd.DataFrame()
