"""Matching, lengthening and stretching open series and closed outlines."""

from collections.abc import Sequence

import numpy as np

from aeon_ordinal._packed import Packed, spans
from aeon_ordinal._shapelets.distance import DISTANCE, POSITION, Shapelets, match
from aeon_ordinal._workers import Workers

# The kinds of distance, and what rules and plots call each.
KINDS = {"normalised": "distance", "raw": "raw distance", "slope": "slope distance"}


def nearest(
    series: Packed,
    shapelets: Shapelets,
    circular: bool,
    workers: Workers,
    kind: str = "normalised",
    lag: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (case, shapelet) distances, and where matches start."""
    if circular:
        series = extend(series, shapelets.lengths.max() - 1, circular)
    if kind == "slope":
        series = _slopes(series, lag)
        own = _slopes(Packed.of(shapelets.values, shapelets.lengths, 1), lag)
        shapelets = shapelets._replace(values=own.values, lengths=own.lengths)
    found = match(series, shapelets, kind == "normalised", workers)
    return found[:, :, DISTANCE], found[:, :, POSITION].astype(np.intp)


def _slopes(series: Packed, lag: int) -> Packed:
    """The change from each point to the one ``lag`` later, for each step between."""
    lengths = np.maximum(series.lengths - lag, 1)
    sizes = lengths.repeat(series.n_channels)
    firsts = spans(series.offsets[:-1], sizes)
    lasts = np.minimum(firsts + lag, (series.offsets[1:] - 1).repeat(sizes))
    slopes = (series.values[lasts] - series.values[firsts]) / lag
    return Packed.of(slopes, lengths, series.n_channels)


def extend(series: Packed, extra: int, circular: bool) -> Packed:
    """Lengthen each series, by going round again or by holding its last value."""
    sizes = np.diff(series.offsets)
    times = spans(np.zeros_like(sizes), sizes + extra)
    firsts, ends = (np.repeat(a, sizes + extra) for a in (series.offsets[:-1], sizes))
    times = times % ends if circular else np.minimum(times, ends - 1)
    values = series.values[firsts + times]
    return Packed.of(values, series.lengths + extra, series.n_channels)


def stretched(series: Packed, factors: Sequence[float], circular: bool) -> Packed:
    """Follow the cases with a copy of them all for each factor, resampled in time."""
    lengths = np.maximum(np.outer([1, *factors], series.lengths).round(), 1).astype(int)
    new = np.repeat(lengths, series.n_channels)
    firsts, old = (
        np.tile(a, len(lengths)).repeat(new)
        for a in (series.offsets[:-1], np.diff(series.offsets))
    )
    ends = 0 if circular else 1  # an outline has one more step, back to its start
    times, fractions = np.divmod(
        spans(np.zeros_like(new), new)
        * (old - ends)
        / np.maximum(new - ends, 1).repeat(new),
        1,
    )
    before, after = (
        series.values[firsts + (times.astype(int) + i) % old] for i in (0, 1)
    )
    values = before + (after - before) * fractions
    return Packed.of(values, lengths.ravel(), series.n_channels)
