"""What the estimators that read one series through T-Rep share."""

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import RidgeCV

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._layout import conform_one, layout_of_one
from aeon_ordinal._params import check_count
from aeon_ordinal._protocols import FollowsScikitLearn
from aeon_ordinal._series import hold_gaps
from aeon_ordinal._typing import OneSeries, Params, Seed, Tags
from aeon_ordinal.transformations._trep import TRepTransformer, clip_outliers

MOST_ROWS = 100_000  # the latest, for a ridge
_LEAST_POINTS = 8
_PENALTIES = np.logspace(-4, 4, 17)


class EncodesThePast(FollowsScikitLearn):
    """Trains an encoder on one series, then encodes each step from those before it."""

    _tags: Tags = {"capability:missing_values": True}
    metadata_: dict[str, object]
    context: int
    differences: int
    encoder: TRepTransformer | None
    random_state: Seed

    def _preprocess_series(
        self, X: OneSeries, axis: int, store_metadata: bool
    ) -> np.ndarray:
        """Keep the channel names and step that aeon's own preparation drops."""
        if is_labelled(X) and "time" in X.dims:
            X, axis = X.transpose(..., "time"), 1
        elif axis == 0 and isinstance(X, np.ndarray | pd.DataFrame):
            X, axis = X.T, 1
        elif isinstance(X, pd.Series):
            axis = 1
        values = X if store_metadata else conform_one(X, self.metadata_)
        values = values.values if is_labelled(values) else values
        series = super()._preprocess_series(values, axis, store_metadata)  # type: ignore[misc]
        if store_metadata:
            self.metadata_ |= layout_of_one(X)
        return series

    def _fit_encoder(
        self, series: np.ndarray, flat_spread: float | None = None
    ) -> np.ndarray:
        """Train, and return the differenced series to learn from, outliers clipped."""
        self._differences = check_count(self.differences, "differences", 0)
        n_points = series.shape[1] - self._differences
        if n_points < _LEAST_POINTS:
            raise ValueError(
                f"The series has {series.shape[0]} channel(s) of {series.shape[1]} "
                f"point(s), but needs {_LEAST_POINTS} points after differencing. If "
                "time runs down the rows, pass axis=0."
            )
        if not isinstance(self.encoder, TRepTransformer | None):
            raise TypeError(f"encoder must be a TRepTransformer; got {self.encoder!r}.")
        self.context_ = min(check_count(self.context, "context"), n_points // 4)
        encoder = TRepTransformer() if self.encoder is None else clone(self.encoder)
        encoder.set_params(max_length=self.context_ + 1)
        if encoder.flat_spread is None:
            encoder.set_params(flat_spread=flat_spread)
        if self.random_state is not None:
            encoder.set_params(random_state=self.random_state)
        changes = self._changes(series)
        if np.isnan(changes).all():
            raise ValueError(
                f"With differences={self._differences}, the series needs "
                f"{self._differences + 1} known value(s) in a row, but has none."
            )
        self.encoder_ = encoder.fit([changes])
        return clip_outliers(changes)

    def _changes(self, series: np.ndarray) -> np.ndarray:
        """Difference a series, in which a gap holds the value before it."""
        return difference(hold_gaps(series), self._differences)

    def _missing(self, series: np.ndarray) -> np.ndarray:
        """Mark the changes that rest on a missing value."""
        return np.isnan(difference(series, self._differences))

    def _encode(
        self, changes: np.ndarray, mask_last: bool = False, first: int = 0
    ) -> np.ndarray:
        """Return a row for each step from ``first`` on."""
        z = self.encoder_._encode_past(changes, self.context_, mask_last, first)
        return z.astype(float)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> Params:
        return {"encoder": TRepTransformer(4, 1, hidden_dims=4), "random_state": 0}


def difference(series: np.ndarray, order: int) -> np.ndarray:
    """Difference each channel, with NaN for the first steps to keep its length."""
    unknown = np.full(series[:, :order].shape, np.nan)
    return np.hstack([unknown, np.diff(series.astype(float), order)])


def fit_forward(features: np.ndarray, targets: np.ndarray) -> RidgeCV:
    """Fit a ridge. Neighbouring rows are alike, so later ones test the penalty."""
    split = np.split(np.arange(len(features)), [len(features) * 3 // 4])
    ridge = RidgeCV(_PENALTIES, scoring="neg_mean_squared_error", cv=[tuple(split)])
    return ridge.fit(features, targets)
