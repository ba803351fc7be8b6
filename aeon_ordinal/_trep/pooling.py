"""From (step, case, feature) encodings to what a transformer returns, case first."""

import numpy as np
from scipy.ndimage import maximum_filter1d

_WINDOWS = 20


def over_series(z: np.ndarray, longest: int) -> np.ndarray:
    return z.max(axis=0)


def over_windows(z: np.ndarray, longest: int) -> np.ndarray:
    """Take the maximum in windows that overlap by half, as shares of the length."""
    count = min(_WINDOWS, longest)
    centres = np.arange(count)
    starts = np.maximum(centres - 1, 0) * len(z) // count
    stops = -(-(centres + 1) * len(z) // count)
    return np.hstack([z[a:b].max(axis=0) for a, b in zip(starts, stops, strict=True)])


def by_step(z: np.ndarray, longest: int) -> np.ndarray:
    return z.transpose(1, 2, 0)


def multiscale(z: np.ndarray, longest: int) -> np.ndarray:
    """Stack the running maxima of radius 1, 2, 4, ... below the training length."""
    radii = 2 ** np.arange(max(1, (longest - 2).bit_length()))
    steps = by_step(z, longest)
    return np.hstack(
        [maximum_filter1d(steps, 2 * r + 1, mode="nearest") for r in radii]
    )


TABLES = {"series": over_series, "windows": over_windows}
POOLINGS = TABLES | {"steps": by_step, "multiscale": multiscale}
