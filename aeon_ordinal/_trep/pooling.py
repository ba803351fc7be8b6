"""From (step, case, feature) encodings to what a transformer returns, case first."""

import numpy as np
from scipy.ndimage import maximum_filter1d

TABLES = ("series", "windows")
POOLINGS = (*TABLES, "steps", "multiscale")


def pool(z: np.ndarray, pooling: str, n_windows: int, longest: int) -> np.ndarray:
    if pooling == "series":
        return z.max(axis=0)
    if pooling == "windows":
        return _over_windows(z, n_windows)
    steps = z.transpose(1, 2, 0)
    return steps if pooling == "steps" else _multiscale(steps, longest)


def _over_windows(z: np.ndarray, count: int) -> np.ndarray:
    """Take the maximum in windows that overlap by half, as fractions of the length."""
    centres = np.arange(count)
    starts = np.maximum(centres - 1, 0) * len(z) // count
    stops = -(-(centres + 1) * len(z) // count)
    return np.hstack([z[a:b].max(axis=0) for a, b in zip(starts, stops, strict=True)])


def _multiscale(steps: np.ndarray, longest: int) -> np.ndarray:
    """Stack the running maxima of radius 1, 2, 4, ... below the training length."""
    radii = 2 ** np.arange(max(1, (longest - 2).bit_length()))
    return np.hstack(
        [maximum_filter1d(steps, 2 * r + 1, mode="nearest") for r in radii]
    )
