"""Graded time series: the archives' sets, your own files and generated data."""

from aeon_ordinal.datasets._generate import SERIES_KINDS, make_graded_series
from aeon_ordinal.datasets._load import (
    BUNDLED_SETS,
    ORDINAL_SUITE,
    join_cases,
    load_ordinal,
    load_ordinal_splits,
)

__all__ = [
    "BUNDLED_SETS",
    "ORDINAL_SUITE",
    "SERIES_KINDS",
    "join_cases",
    "load_ordinal",
    "load_ordinal_splits",
    "make_graded_series",
]
