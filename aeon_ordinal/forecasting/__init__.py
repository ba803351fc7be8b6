"""Forecasters of one series."""

from aeon_ordinal.forecasting._trep import TRepForecaster

__all__ = ["TRepForecaster"]
