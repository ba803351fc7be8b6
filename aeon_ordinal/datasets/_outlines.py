"""Closed outlines of shapes, as series."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from aeon_ordinal._params import check_choice, check_count

_CHORDS = 32  # an angle lies between two chords, each of this fraction of the outline


def from_outlines(
    outlines: Iterable[ArrayLike], n_timepoints: int = 128, signal: str = "radius"
) -> np.ndarray:
    """Turn closed outlines into series, by walking anticlockwise round each.

    Steps are of equal length and begin at an outline's first point. Moving, scaling or
    rotating a shape leaves its series as it is, and beginning elsewhere shifts it round
    in a circle. So use ``ShapeletTreeClassifier(circular=True)`` on the result.

    Parameters
    ----------
    outlines : iterable of array-like of shape (n_points, 2)
        The x and y of each outline's points, in order and in either direction. The
        last point is joined to the first. Their number may vary.
    n_timepoints : int, default=128
        The length of each series.
    signal : {"radius", "angle"}, default="radius"
        ``"radius"`` is the distance from the outline's centre, divided by its mean.
        ``"angle"`` is how far the outline turns at a point, in radians, which is
        positive at a tip and negative in a notch. Damage changes angles only nearby,
        but noise disturbs them more.

    Returns
    -------
    ndarray of shape (n_outlines, 1, n_timepoints)

    Examples
    --------
    >>> square = [(0, 0), (2, 0), (2, 2), (0, 2)]
    >>> from_outlines([square], n_timepoints=8).round(2)
    array([[[1.17, 0.83, 1.17, 0.83, 1.17, 0.83, 1.17, 0.83]]])
    """
    count = check_count(n_timepoints, "n_timepoints", 3)
    check_choice(signal, "signal", ("radius", "angle"))
    walks = [_walk(_points(outline, i), count) for i, outline in enumerate(outlines)]
    if not walks:
        raise ValueError("outlines is empty.")
    points = np.array(walks)[:, None]
    if signal == "radius":
        radii = np.abs(points - points.mean(axis=2, keepdims=True))
        return radii / radii.mean(axis=2, keepdims=True)
    reach = max(1, count // _CHORDS)
    chords = np.roll(points, -reach, axis=2) - points
    return np.angle(chords * np.roll(chords, reach, axis=2).conj())


def _points(outline: ArrayLike, number: int) -> np.ndarray:
    """Check an outline. Return it as complex numbers, closed and anticlockwise."""
    try:
        xy = np.asarray(outline, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Outline {number} is not an array of numbers.") from error
    if xy.ndim != 2 or xy.shape[1] != 2 or len(xy) < 3:
        raise ValueError(
            f"Outline {number} has shape {xy.shape}, but needs (n_points, 2) with at "
            "least 3 points. Pass a list of outlines, even if there is only one."
        )
    if not np.isfinite(xy).all():
        raise ValueError(f"Outline {number} has a missing or infinite coordinate.")
    points = np.append((xy - xy[0]) @ [1, 1j], 0)
    area = (points[:-1].conj() * points[1:]).imag.sum() / 2
    if abs(area) <= 1e-12 * np.abs(points).max() ** 2:
        raise ValueError(
            f"Outline {number} encloses no area. List its points in order round it."
        )
    return points if area > 0 else points[::-1]


def _walk(points: np.ndarray, count: int) -> np.ndarray:
    """Take ``count`` points at equal steps along a closed path."""
    along = np.append(0, np.abs(np.diff(points)).cumsum())
    return np.interp(np.linspace(0, along[-1], count, endpoint=False), along, points)
