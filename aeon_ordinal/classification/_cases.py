"""Cleaned cases, which keep their static values as they are cut into batches."""

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Collection


class WithStatics(list[np.ndarray]):
    """Cases with a row of static values for each. Cases that have none stay plain."""

    def __init__(self, cases: Collection, statics: pd.DataFrame) -> None:
        super().__init__(cases)
        self.statics = statics


def take_cases(X: Collection, index: np.ndarray | slice) -> Collection:
    """Keep the cases of a slice or a mask."""
    if isinstance(X, np.ndarray):
        return X[index]
    cases = X[index] if isinstance(index, slice) else [X[i] for i in index.nonzero()[0]]
    return (
        WithStatics(cases, X.statics.iloc[index])
        if isinstance(X, WithStatics)
        else cases
    )
