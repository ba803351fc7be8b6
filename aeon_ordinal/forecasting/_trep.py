"""The T-Rep forecaster."""

from typing import cast

import numpy as np
from aeon.forecasting.base import BaseForecaster, SeriesToSeriesForecastingMixin
from numpy.lib.stride_tricks import sliding_window_view

from aeon_ordinal._params import check_count
from aeon_ordinal._series import hold_gaps
from aeon_ordinal._typing import OneSeries, Seed
from aeon_ordinal.transformations import TRepTransformer
from aeon_ordinal.transformations._trep_past import (
    MOST_ROWS,
    EncodesThePast,
    difference,
    fit_forward,
)


class TRepForecaster(EncodesThePast, SeriesToSeriesForecastingMixin, BaseForecaster):
    """Forecast by ridge regression on T-Rep representations of the past.

    A series may have several channels, and each is forecast from them all. ``predict``
    gives the target channel's value ``horizon`` steps after the end of a series, and
    ``predict_channels`` gives every channel's values up to then. It needs the ``torch``
    extra.

    Parameters
    ----------
    horizon : int, default=1
        How many steps ahead to forecast.
    context : int, default=200
        The earlier points that each one sees; at most a quarter of the training series.
    differences : int, default=1
        How many times to difference the series. Forecasts are summed back.
    encoder : TRepTransformer, optional
        The encoder to copy and train, on crops as long as a window. Whatever its
        ``max_bridge``, a gap holds the value before it.
    random_state : int, RandomState or None
        The seed, in place of the encoder's own.
    target : int or str, default=0
        The position or name of the channel that ``predict``, ``predict_rolling`` and
        aeon's other methods forecast. It can be changed after ``fit``.

    Attributes
    ----------
    encoder_ : TRepTransformer
        The trained encoder.
    context_ : int
        The context in use.
    alpha_ : float or ndarray of shape (n_channels,)
        The ridge's penalty, chosen on the last quarter of the training series. With
        several channels, each has its own.

    Examples
    --------
    >>> forecaster = TRepForecaster(encoder=TRepTransformer(n_iterations=2))
    >>> forecaster.series_to_series_forecast(np.arange(40.0), 3).round(3).tolist()
    [40.0, 41.0, 42.0]
    >>> y = np.arange(40.0) * [[1], [-2]]
    >>> forecaster.set_params(horizon=2).fit(y).predict_channels(y).round(3).tolist()
    [[40.0, 41.0], [-80.0, -82.0]]
    """

    _tags = {"capability:multivariate": True}

    def __init__(
        self,
        horizon: int = 1,
        context: int = 200,
        differences: int = 1,
        encoder: TRepTransformer | None = None,
        random_state: Seed = None,
        target: int | str = 0,
    ) -> None:
        self.context = context
        self.differences = differences
        self.encoder = encoder
        self.random_state = random_state
        self.target = target
        super().__init__(horizon=horizon, axis=1)

    def predict_channels(self, y: OneSeries, axis: int = 1) -> np.ndarray:
        """Forecast every channel, for each step up to ``horizon`` after ``y``'s end.

        Returns
        -------
        ndarray of shape (n_channels, horizon)
            The channels are in the order of the training series.
        """
        self._check_is_fitted()
        series = self._preprocess_series(y, axis, False)
        return self._after_end(series, list(range(len(self._coef))))

    def predict_rolling(
        self, y: OneSeries, start: int = 0, axis: int = 1, all_channels: bool = False
    ) -> np.ndarray:
        """Forecast from each step of ``y`` from ``start`` on, using no later step.

        Row ``i`` holds the target's ``horizon`` steps that follow step ``start + i``.
        With ``all_channels``, it has shape (n_channels, horizon). A channel's forecasts
        are NaN until ``differences`` of its values are known.
        """
        self._check_is_fitted()
        series = self._preprocess_series(y, axis, False)
        rows = self._roll(series, check_count(start, "start", 0, series.shape[1] - 1))
        return rows if all_channels else rows[:, self._target(len(self._coef))]

    def _fit(self, y: np.ndarray, exog: None) -> None:
        horizon = check_count(self.horizon, "horizon")
        if 2 * horizon > y.shape[1]:
            raise ValueError(
                f"A horizon of {horizon} needs a series twice as long; got {len(y)} "
                f"channel(s) of {y.shape[1]} point(s). If time runs down the rows, "
                "pass axis=0."
            )
        self._target(len(y))
        changes = self._fit_encoder(y)
        first = max(self.context_, y.shape[1] - horizon - MOST_ROWS)
        features = self._encode(changes, first=first)[:-horizon]
        targets = np.where(self._missing(y), np.nan, changes)[:, first + 1 :]
        # Each channel has its own gaps and its own noise, so it has its own ridge.
        ridges = []
        for channel, futures in enumerate(sliding_window_view(targets, horizon, 1)):
            known = np.isfinite(futures).all(axis=1)
            if known.sum() < 2:
                raise ValueError(
                    f"Channel {channel} has too few stretches of "
                    f"{horizon + self._differences} points with no gap to learn from. "
                    "Fill the gaps or lower the horizon."
                )
            ridges.append(fit_forward(features[known], futures[known]))
        alphas = np.array([ridge.alpha_ for ridge in ridges])
        self.alpha_ = alphas if len(y) > 1 else float(alphas[0])
        self._coef = np.array([ridge.coef_.reshape(horizon, -1) for ridge in ridges])
        self._intercept = np.vstack([ridge.intercept_ for ridge in ridges])

    def _predict(self, y: np.ndarray, exog: None) -> float:
        return float(self._after_end(y, [self._target(len(self._coef))])[0, -1])

    def _series_to_series_forecast(
        self, y: OneSeries, prediction_horizon: int, exog: OneSeries | None
    ) -> np.ndarray:
        fitted = self.clone().set_params(horizon=prediction_horizon).fit(y, exog)
        return fitted.predict_rolling(y, fitted.metadata_["n_timepoints"] - 1)[0]

    def _target(self, n_channels: int) -> int:
        if not isinstance(self.target, str):
            return check_count(self.target, "target", 0, n_channels - 1)
        names = cast(list[str], self.metadata_.get("channels", []))
        if self.target not in names:
            raise ValueError(
                f"target is {self.target!r}, but the training series' channels have "
                f"{f'the names {names}' if names else 'no names'}. Give a channel's "
                "name or its position."
            )
        return names.index(self.target)

    def _after_end(self, series: np.ndarray, channels: list[int]) -> np.ndarray:
        forecasts = self._roll(series, max(series.shape[1] - 1, 0))[0]
        for channel in channels:
            if np.isnan(forecasts[channel]).any():
                raise ValueError(
                    f"A forecast needs {self._differences} known value(s) in channel "
                    f"{channel}."
                )
        return forecasts[channels]

    def _roll(self, series: np.ndarray, first: int) -> np.ndarray:
        """Return the (step, channel, horizon) forecasts from step ``first`` on."""
        features = self._encode(self._changes(series), first=first)
        forecasts = np.inner(features, self._coef) + self._intercept
        held = hold_gaps(series)
        for order in reversed(range(self._differences)):
            last = difference(held, order)[:, first:].T
            forecasts = last[..., None] + forecasts.cumsum(axis=2)
        return forecasts
