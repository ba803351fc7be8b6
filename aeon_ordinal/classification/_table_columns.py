"""The view through which a table's columns are the features."""

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Collection, SeriesLike
from aeon_ordinal.transformations import BaseFeatures


class TableColumns(BaseFeatures):
    """Gives each case's values as they are, with its channels end to end.

    Parameters
    ----------
    names : list of str, optional
        The names of a table's columns.
    """

    family = "columns"

    def __init__(self, names: list[str] | None = None) -> None:
        self.names = names
        super().__init__()

    def describe_features(self) -> pd.DataFrame:
        n_channels, length = self.shape_
        if n_channels == 1:
            names = self.names or [f"column {i}" for i in range(length)]
            table = pd.DataFrame({"static": names, "measure": names})
            return table.assign(channel=-1, start=0.0, stop=1.0)
        channels, times = np.indices(self.shape_).reshape(2, -1)
        where = {"channel": channels, "start": times / length}
        return pd.DataFrame(where).assign(
            stop=(times + 1) / length, measure="reading", kind="level"
        )

    def _preprocess_collection(
        self, X: SeriesLike, store_metadata: bool = True
    ) -> Collection:
        assert isinstance(X, list | np.ndarray)  # the classifier has checked it
        if store_metadata:
            self.metadata_ = {"n_cases": len(X), "n_channels": len(X[0])}
        return X

    def _fit(self, X: Collection, y: object = None) -> None:
        self.shape_ = list(X[0].shape)

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        return np.reshape(X, (len(X), -1))
