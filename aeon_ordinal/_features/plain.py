"""Plain statistics that a person can check by eye, in spans of time and in bands.

A span or a band is a start and a stop, as fractions of a case's length or of the
highest frequency.
"""

from typing import TypedDict

import numpy as np
from scipy.signal import periodogram

from aeon_ordinal._compile import kernel
from aeon_ordinal._packed import Packed

BAND = "frequency band"
_SHORTEST = 4  # readings in a span, or twice the frequencies in a band
_ECHO, _BY_CHANCE = 0.5, 4  # a correlation, and standard errors of one
_TIE = 0.05  # between correlations


class Echoes(TypedDict):
    """For each column of a table, the statistic that it follows, or "", and where."""

    kinds: np.ndarray
    places: np.ndarray


def spans_and_bands(length: int) -> tuple[np.ndarray, np.ndarray]:
    return _halvings(length, 16), _halvings(length, 64)


def measure_all(
    series: Packed, spans: np.ndarray, bands: np.ndarray
) -> dict[str, np.ndarray]:
    """Return a (case, channel, place) array for each kind of statistic."""
    cases, found = zip(
        *((own, measure(values, spans, bands)) for own, values in series.by_length()),
        strict=True,
    )
    order = np.concatenate(cases).argsort()
    return {kind: np.concatenate([f[kind] for f in found])[order] for kind in found[0]}


def find_echoes(
    series: Packed, grades: np.ndarray, table: np.ndarray, channels: np.ndarray
) -> Echoes:
    """Find the statistic of its own channel that each column ranks the cases like.

    A step, a ramp or a tone moves several statistics at once. So among those that are
    about as alike, the one that follows the grades most closely wins.
    """
    spans, bands = spans_and_bands(int(np.median(series.lengths)))
    # Power in a wide band is only variability, and in the lowest it is only drift.
    bands = bands[(np.diff(bands)[:, 0] < 0.5) & (bands[:, 0] > 0)]
    found = measure_all(series, spans, bands)
    found[BAND] = np.sqrt(found[BAND])  # in the units of the readings, like the rest
    kinds = np.repeat(list(found), [f.shape[2] for f in found.values()])
    places = np.vstack([bands if kind == BAND else spans for kind in found])
    statistics, columns = np.dstack(list(found.values())), centred_ranks(table)
    best = np.full(len(channels), -1)
    least = max(_ECHO, _BY_CHANCE / np.sqrt(len(table)))
    for channel in np.unique(channels):
        own, plain = channels == channel, statistics[:, channel]
        alike = _alike(columns[:, own], centred_ranks(plain))
        most = alike.max(axis=1)
        merit = _alike(grades[:, None], plain).astype(alike.dtype)
        close = alike >= most[:, None] - _TIE
        chosen = ((merit + 1e-4 * alike) * close).argmax(
            axis=1
        )  # there may be no grades
        best[own] = np.where(most > least, chosen, -1)
    return Echoes(
        kinds=np.append(kinds, "")[best],
        places=np.vstack([places, [np.nan, np.nan]])[best],
    )


def measure(
    values: np.ndarray, spans: np.ndarray, bands: np.ndarray
) -> dict[str, np.ndarray]:
    """Take each kind's statistic in each span or band, along the last axis."""
    length = values.shape[-1]
    starts, stops = to_points(spans, length)
    centre = values.mean(axis=-1, keepdims=True)
    gaps, sizes = values - centre, stops - starts
    mean, square, moment = (
        _means(terms, starts, stops)
        for terms in (gaps, gaps**2, gaps * np.arange(length))
    )
    power = periodogram(gaps, window="hann", detrend=False)[1]
    covariance = moment - mean * (starts + stops - 1) / 2
    return {
        "level": centre + mean,
        "trend": 12 * covariance / np.maximum(sizes**2 - 1, 1),
        "variability": np.sqrt((square - mean**2).clip(0)),
        BAND: _means(power, *to_points(bands, power.shape[-1])),
    }


def centred_ranks(table: np.ndarray) -> np.ndarray:
    """Rank each column of a short table: the count of lower values less the higher."""
    out = np.zeros(table.shape, np.float32)
    _count_ranks(np.ascontiguousarray(table - table[0], np.float32), out)
    return out


@kernel
def _count_ranks(table: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(table)):
        for other in range(len(table)):
            for j in range(table.shape[1]):
                a, b = table[i, j], table[other, j]
                out[i, j] += np.float32(a > b) - np.float32(a < b)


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


def _alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The absolute correlation of each column of one table with each of another."""
    gaps = [table - table.mean(axis=0) for table in (first, second)]
    left, right = (g / np.linalg.norm(g, axis=0).clip(1e-9) for g in gaps)
    return np.abs(left.T @ right)
