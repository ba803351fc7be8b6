"""The usual range of the lowest grade: of its readings, and of plain statistics."""

from typing import TypedDict

import numpy as np

from aeon_ordinal._features.plain import measure_all, spans_and_bands
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection

_FEWEST_CASES = 5  # the range of fewer would only be a copy of them
_MOST_CASES, _MOST_VALUES, _MOST_POINTS = 1000, 2**21, 64
_ENDS = 0.025, 0.975


class Usual(TypedDict):
    """Spans and bands as (start, stop) fractions, and ranges within them."""

    spans: np.ndarray  # of a case's length
    bands: np.ndarray  # of the highest frequency
    ranges: dict[str, np.ndarray]  # (2, channel, place) for each statistic, if known


def without_ranges(length: int) -> Usual:
    """Return the places to look at in cases of this length."""
    spans, bands = spans_and_bands(length)
    return Usual(spans=spans, bands=bands, ranges={})


def fit_usual(X: Collection, lowest: np.ndarray) -> Usual:
    """Find the ranges that hold 95% of the cases marked as ``lowest``."""
    members = np.random.default_rng(0).permutation(np.flatnonzero(lowest))
    count = np.clip(_MOST_VALUES // X[members[0]].size, 40, _MOST_CASES)
    series = pack([X[case] for case in members[:count]])
    length = int(np.median(series.lengths))
    usual = without_ranges(length)
    if len(members) < _FEWEST_CASES:
        return usual
    found = measure_all(series, usual["spans"], usual["bands"])
    points = np.linspace(0, 1, min(length, _MOST_POINTS))
    found["readings"] = np.vstack(
        [
            values[..., (points * (values.shape[2] - 1)).round().astype(int)]
            for _, values in series.by_length()
        ]
    )
    for name, values in found.items():
        usual["ranges"][name] = np.quantile(values, _ENDS, axis=0)
    return usual
