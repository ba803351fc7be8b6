"""The usual range of the lowest grade: of its readings, and of plain statistics."""

from typing import TypedDict

import numpy as np
from scipy.signal import periodogram

from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection

_FEWEST_CASES = 5  # the range of fewer would only be a copy of them
_MOST_CASES, _MOST_VALUES, _MOST_POINTS = 1000, 2**21, 64
_ENDS = 0.025, 0.975
_SHORTEST = 4  # readings in a span, or twice the frequencies in a band


class Usual(TypedDict):
    """Spans and bands as (start, stop) fractions, and ranges within them."""

    spans: np.ndarray  # of a case's length
    bands: np.ndarray  # of the highest frequency
    ranges: dict[str, np.ndarray]  # (2, channel, place) for each statistic, if known


def places(length: int) -> Usual:
    """Return the places to look at in cases of this length, without any ranges."""
    return Usual(spans=_halvings(length, 16), bands=_halvings(length, 64), ranges={})


def fit_usual(X: Collection, lowest: np.ndarray) -> Usual:
    """Find the ranges that hold 95% of the cases marked as ``lowest``."""
    members = np.random.default_rng(0).permutation(np.flatnonzero(lowest))
    count = np.clip(_MOST_VALUES // X[members[0]].size, 40, _MOST_CASES)
    series = pack([X[case] for case in members[:count]])
    length = int(np.median(series.lengths))
    usual = places(length)
    if len(members) < _FEWEST_CASES:
        return usual
    points, found = np.linspace(0, 1, min(length, _MOST_POINTS)), []
    for _, values in series.by_length():
        readings = values[..., (points * (values.shape[-1] - 1)).round().astype(int)]
        found.append(measure(values, usual) | {"readings": readings})
    for name in found[0]:
        values = np.concatenate([some[name] for some in found])
        usual["ranges"][name] = np.quantile(values, _ENDS, axis=0)
    return usual


def measure(values: np.ndarray, usual: Usual) -> dict[str, np.ndarray]:
    """Take each kind's statistic in each span or band, along the last axis."""
    length = values.shape[-1]
    starts, stops = to_points(usual["spans"], length)
    centre = values.mean(axis=-1, keepdims=True)
    gaps, sizes = values - centre, stops - starts
    mean, square, moment = (
        _means(terms, starts, stops)
        for terms in (gaps, gaps**2, gaps * np.arange(length))
    )
    # Padding gives even the narrowest band of the shortest case a frequency.
    n_fft = max(length, 2 * len(usual["bands"]))
    power = periodogram(gaps, window="hann", nfft=n_fft, detrend=False)[1]
    covariance = moment - mean * (starts + stops - 1) / 2
    return {
        "level": centre + mean,
        "trend": 12 * covariance / np.maximum(sizes**2 - 1, 1),
        "variability": np.sqrt((square - mean**2).clip(0)),
        "frequency band": _means(power, *to_points(usual["bands"], power.shape[-1])),
    }


def to_points(fractions: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and stops of spans, each with at least one point."""
    ends = (fractions * length).T
    return np.floor(ends[0]).astype(int), np.ceil(ends[1]).astype(int)


def _means(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    sums = np.cumulative_sum(values, axis=-1, include_initial=True)
    return (sums[..., stops] - sums[..., starts]) / (stops - starts)


def _halvings(length: int, most_parts: int) -> np.ndarray:
    """The whole, its overlapping halves, its quarters and so on."""
    depth = max(1, min(most_parts, length // _SHORTEST)).bit_length()
    return np.array(
        [
            (half / 2 / parts, (half / 2 + 1) / parts)
            for parts in 2 ** np.arange(depth)
            for half in range(2 * parts - 1)
        ]
    )
