"""The range of the values that are not outliers."""

import numpy as np

_FEWEST = 10  # values, before any can be called an outlier


def inlier_limits(values: np.ndarray, share: float, reach: float) -> np.ndarray:
    """Return the least and the greatest inlier along the last axis, ignoring NaN.

    The *bulk* is what remains without the lowest and the highest ``share`` of the
    values. An outlier lies more than ``reach`` times the bulk's width beyond it. Where
    the bulk is one value, as in a rare flag, the others are the signal, and all count.
    """
    ordered = np.array(values, order="C")
    ordered.sort()
    counts = np.count_nonzero(~np.isnan(ordered), axis=-1, keepdims=True)
    cut = np.ceil(share * counts).astype(int) * (counts >= _FEWEST)
    low, high = (np.take_along_axis(ordered, at, -1) for at in (cut, counts - 1 - cut))
    margin = np.where(high > low, reach * (high - low), np.inf)
    first = np.argmax(ordered >= low - margin, axis=-1, keepdims=True)
    last = np.count_nonzero(ordered <= high + margin, axis=-1, keepdims=True) - 1
    return np.array([np.take_along_axis(ordered, i, -1)[..., 0] for i in (first, last)])
