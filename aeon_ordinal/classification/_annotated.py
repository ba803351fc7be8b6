"""Cleaned cases, with what their readings alone do not say."""

from typing import Self

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Collection


class Annotated(list[np.ndarray]):
    """Cases that have static values or dead channels. Others stay plain."""

    def __init__(
        self, cases: Collection, statics: pd.DataFrame, dead: np.ndarray
    ) -> None:
        super().__init__(cases)
        self.statics = statics
        self.dead = dead  # (case, channel): it had no reading, and was filled

    def take(self, index: np.ndarray | slice) -> Self:
        cases = [self[case] for case in np.arange(len(self))[index]]
        return type(self)(cases, self.statics.iloc[index], self.dead[index])


def take_cases(X: Collection, index: np.ndarray | slice) -> Collection:
    """Keep the cases of a slice or a mask."""
    if isinstance(X, Annotated):
        return X.take(index)
    if isinstance(X, np.ndarray) or isinstance(index, slice):
        return X[index]  # type: ignore[index]
    return [X[case] for case in np.flatnonzero(index)]


def static_values(X: Collection) -> pd.DataFrame:
    return X.statics if isinstance(X, Annotated) else pd.DataFrame()


def as_read(X: Collection, case: int) -> np.ndarray:
    """Copy a case, with NaN in any channel that had no reading."""
    dead = X.dead[case, :, None] if isinstance(X, Annotated) else False
    return np.where(dead, np.nan, X[case])
