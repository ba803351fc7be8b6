"""Graded time series: your tables and files, the archives' sets and generated data."""

from aeon_ordinal.datasets._generate import SERIES_KINDS, make_graded_series
from aeon_ordinal.datasets._load import (
    BUNDLED_SETS,
    FIELD_SUITE,
    ORDINAL_SUITE,
    SPECTRA_SETS,
    join_cases,
    load_ordinal,
    load_ordinal_splits,
)
from aeon_ordinal.datasets._metadata import with_metadata
from aeon_ordinal.datasets._outlines import from_outlines
from aeon_ordinal.datasets._sensor_log import make_sensor_log
from aeon_ordinal.datasets._tables import from_long, from_wide
from aeon_ordinal.datasets._windows import make_windows

__all__ = [
    "BUNDLED_SETS",
    "FIELD_SUITE",
    "ORDINAL_SUITE",
    "SERIES_KINDS",
    "SPECTRA_SETS",
    "from_long",
    "from_outlines",
    "from_wide",
    "join_cases",
    "load_ordinal",
    "load_ordinal_splits",
    "make_graded_series",
    "make_sensor_log",
    "make_windows",
    "with_metadata",
]
