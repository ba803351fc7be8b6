"""The cases that a grader learns from."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeon_ordinal.classification import OrdinalShapeletClassifier

if TYPE_CHECKING:
    from xarray import DataArray


@dataclass(frozen=True, eq=False)
class Sample:
    """Windows or recordings of a log, which a :class:`LogGrader` takes in its place.

    :func:`aeon_ordinal.dask.sample` draws one.

    Attributes
    ----------
    X : xarray.DataArray
        Labelled series, with their groups, recordings, ends and static values.
    y : ndarray, or a Series for an ordered Categorical
        Their grades.
    ids : pandas MultiIndex
        Each one's case and last time.
    left_out : list
        The cases of the log that have no window with a label.
    channels, static : list of column names
        The columns that were read as such.
    time_format : str or None
        How the times were written.
    weights : ndarray or None
        The number of the log's windows that each stands for; None if all are here.
    """

    X: DataArray
    y: np.ndarray
    ids: pd.MultiIndex
    left_out: list[Hashable]
    channels: list[Hashable]
    static: list[Hashable]
    time_format: str | None
    weights: np.ndarray | None = None

    def teach(
        self,
        classifier: OrdinalShapeletClassifier,
        cases: np.ndarray | slice = slice(None),
    ) -> OrdinalShapeletClassifier:
        """Fit a classifier on these cases, with the grades' shares in the whole log."""
        X, y = self.X[cases], self.y[cases]
        if self.weights is None:
            return classifier.fit(X, y)
        classes, codes = np.unique(y, return_inverse=True)
        counts = np.bincount(codes, self.weights[cases])
        given = {key: getattr(classifier, key) for key in ("max_cases", "class_weight")}
        classifier.max_cases = None  # the sample is drawn already
        if classifier.class_weight == "balanced":
            balance = (counts.mean() / counts).tolist()
            classifier.class_weight = dict(zip(classes.tolist(), balance, strict=True))
        vars(classifier.fit(X, y)).update(given)
        classifier._thinning = counts / np.bincount(codes)
        classifier._priors = counts / counts.sum()
        return classifier
