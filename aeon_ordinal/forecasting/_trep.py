"""The T-Rep forecaster."""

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
    fit_forward,
)


class TRepForecaster(EncodesThePast, SeriesToSeriesForecastingMixin, BaseForecaster):
    """Forecast by ridge regression on T-Rep representations of the past.

    ``predict`` gives the value ``horizon`` steps after the end of a series, and
    ``series_to_series_forecast`` trains once for all steps up to a horizon. It needs
    the ``torch`` extra.

    Parameters
    ----------
    horizon : int, default=1
        How many steps ahead to forecast.
    context : int, default=200
        The earlier points that each one sees; at most a quarter of the training series.
    differences : int, default=1
        How many times to difference the series. Forecasts are summed back.
    encoder : TRepTransformer, optional
        The encoder to copy and train, on crops as long as a window.
    random_state : int, RandomState or None
        The seed, in place of the encoder's own.

    Attributes
    ----------
    encoder_ : TRepTransformer
        The trained encoder.
    context_ : int
        The context in use.
    alpha_ : float
        The ridge's penalty, chosen on the last quarter of the training series.

    Examples
    --------
    >>> forecaster = TRepForecaster(encoder=TRepTransformer(n_iterations=2))
    >>> forecaster.series_to_series_forecast(np.arange(40.0), 3).round(3).tolist()
    [40.0, 41.0, 42.0]
    """

    def __init__(
        self,
        horizon: int = 1,
        context: int = 200,
        differences: int = 1,
        encoder: TRepTransformer | None = None,
        random_state: Seed = None,
    ) -> None:
        self.context = context
        self.differences = differences
        self.encoder = encoder
        self.random_state = random_state
        super().__init__(horizon=horizon, axis=1)

    def predict_rolling(
        self, y: OneSeries, start: int = 0, axis: int = 1
    ) -> np.ndarray:
        """Forecast from each step of ``y`` from ``start`` on, using no later step.

        Row ``i`` holds the ``horizon`` steps that follow ``y[start + i]``. It is NaN
        until ``differences`` values are known.
        """
        self._check_is_fitted()
        series = self._preprocess_series(y, axis, False)
        return self._roll(series, check_count(start, "start", 0, series.shape[1] - 1))

    def _fit(self, y: np.ndarray, exog: None) -> None:
        horizon = check_count(self.horizon, "horizon")
        if 2 * horizon > y.shape[1]:
            raise ValueError(
                f"A horizon of {horizon} needs a series twice as long; got "
                f"{y.shape[1]} point(s)."
            )
        changes = self._fit_encoder(y)
        first = max(self.context_, y.shape[1] - horizon - MOST_ROWS)
        features = self._encode(changes, first=first)[:-horizon]
        is_gap = np.isnan(np.diff(y[0].astype(float), self._differences))
        targets = np.where(is_gap, np.nan, changes[0, self._differences :])
        futures = sliding_window_view(targets, horizon)[-len(features) :]
        known = np.isfinite(futures).all(axis=1)
        if known.sum() < 2:
            raise ValueError(
                f"The series has too few stretches of {horizon + self._differences} "
                "points with no gap to learn from. Fill the gaps or lower the horizon."
            )
        ridge = fit_forward(features[-len(futures) :][known], futures[known])
        self.alpha_ = float(ridge.alpha_)
        self._coef = ridge.coef_.reshape(horizon, -1)
        self._intercept = ridge.intercept_

    def _predict(self, y: np.ndarray, exog: None) -> float:
        forecast = self._roll(y, max(y.shape[1] - 1, 0))[0, -1]
        if np.isnan(forecast):
            raise ValueError(f"A forecast needs {self._differences} known value(s).")
        return float(forecast)

    def _series_to_series_forecast(
        self, y: OneSeries, prediction_horizon: int, exog: OneSeries | None
    ) -> np.ndarray:
        fitted = self.clone().set_params(horizon=prediction_horizon).fit(y, exog)
        return fitted.predict_rolling(y, fitted.metadata_["n_timepoints"] - 1)[0]

    def _roll(self, series: np.ndarray, first: int) -> np.ndarray:
        features = self._encode(self._changes(series), first=first)
        forecasts = features @ self._coef.T + self._intercept
        held = hold_gaps(series)[0]
        for order in reversed(range(self._differences)):
            last = np.diff(np.r_[np.full(order, np.nan), held], order)[first:]
            forecasts = last[:, None] + forecasts.cumsum(axis=1)
        return forecasts
