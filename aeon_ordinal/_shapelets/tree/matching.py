"""The shared subsequence distance, for open series and for closed outlines."""

import numpy as np

from aeon_ordinal._packed import Packed, spans
from aeon_ordinal._shapelets.distance import DISTANCE, POSITION, Shapelets, match
from aeon_ordinal._workers import Workers


def nearest(
    series: Packed, shapelets: Shapelets, circular: bool, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (case, shapelet) z-normalised distances, and where matches start."""
    if circular:
        series = extend(series, shapelets.lengths.max() - 1, circular)
    found = match(series, shapelets, True, workers)
    return found[:, :, DISTANCE], found[:, :, POSITION].astype(np.intp)


def extend(series: Packed, extra: int, circular: bool) -> Packed:
    """Lengthen each series, by going round again or by holding its last value."""
    sizes = np.diff(series.offsets)
    times = spans(np.zeros_like(sizes), sizes + extra)
    firsts, ends = (np.repeat(a, sizes + extra) for a in (series.offsets[:-1], sizes))
    times = times % ends if circular else np.minimum(times, ends - 1)
    values = series.values[firsts + times]
    return Packed.of(values, series.lengths + extra, series.n_channels)
