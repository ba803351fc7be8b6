"""Generated series in which one known property gives the grade."""

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from aeon_ordinal._typing import Seed

# Each pattern takes the times in [0, 1], a strength in [0, 1] and the generator.
Rng = np.random.RandomState


def _bump(
    t: np.ndarray, centre: float | np.ndarray, width: float | np.ndarray
) -> np.ndarray:
    return np.exp(-0.5 * ((t - centre) / width) ** 2)


def _level(t: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return np.full_like(t, 2 * strength)


def _total(t: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    centres, widths = rng.uniform([0, 0.02], [1, 0.1], (rng.randint(1, 6), 2)).T
    bursts = _bump(t[:, None], centres, widths).sum(axis=1)
    return (0.25 + strength) * bursts / bursts.mean()


def _slope(t: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return (4 * strength - 2) * (t - 0.5) + rng.normal()


def _timing(t: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return 2 * _bump(t, 0.1 + 0.8 * strength, 0.03)


def _frequency(t: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    return np.sin(2 * np.pi * ((2 + 6 * strength) * t + rng.uniform()))


def _shape(t: np.ndarray, strength: float, rng: Rng) -> np.ndarray:
    corners = rng.uniform(0, 0.7) + 0.3 * np.array([0, 0.05 + 0.9 * strength, 1])
    return np.interp(t, corners, [0, 3, 0])


def _count(t: np.ndarray, count: int, n_slots: int, rng: Rng) -> np.ndarray:
    centres = (rng.choice(n_slots, count, replace=False) + 0.5) / n_slots
    return _bump(t[:, None], centres, 0.15 / n_slots) @ rng.uniform(1.5, 3, count)


_PATTERNS = {
    "level": _level,
    "total": _total,
    "slope": _slope,
    "timing": _timing,
    "frequency": _frequency,
    "shape": _shape,
}
SERIES_KINDS = (*_PATTERNS, "count")


def make_graded_series(
    n_cases: int = 200,
    n_timepoints: int = 100,
    *,
    kind: str = "shape",
    n_grades: int = 4,
    n_channels: int = 1,
    noise: float = 0.3,
    random_state: Seed = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Generate series whose grade is given by one property.

    Except for a count, the property varies within each grade, and the range of one
    grade ends where that of the next begins.

    Parameters
    ----------
    n_cases, n_timepoints : int, default=200 and 100
        The number of series, shared evenly among the grades, and their length.
    kind : str, default="shape"
        What rises with the grade: the ``"level"`` of a flat series; the ``"total"``
        area of random bursts; the ``"slope"`` of a line at a random level; the
        ``"timing"`` of a bump; the ``"frequency"`` of a wave of random phase; the
        ``"count"`` of spikes; or the ``"shape"`` of a triangle at a random place,
        whose peak leans further right.
    n_grades : int, default=4
        The number of grades.
    n_channels : int, default=1
        The first channel holds the pattern, and the others only noise.
    noise : float, default=0.3
        The standard deviation of the Gaussian noise on every point.
    random_state : int or RandomState, optional
        The seed.

    Returns
    -------
    X : ndarray of shape (n_cases, n_channels, n_timepoints)
    y : ndarray of shape (n_cases,)
        Grades from 0, in random order.

    Examples
    --------
    >>> X, y = make_graded_series(12, 50, kind="slope", random_state=0)
    >>> X.shape, np.bincount(y)
    ((12, 1, 50), array([3, 3, 3, 3]))
    """
    if kind not in SERIES_KINDS:
        raise ValueError(f"kind must be one of {SERIES_KINDS}; got {kind!r}.")
    whole = (int, np.integer)
    check_scalar(n_grades, "n_grades", whole, min_val=2)
    check_scalar(n_cases, "n_cases", whole, min_val=n_grades)
    check_scalar(n_timepoints, "n_timepoints", whole, min_val=2)
    check_scalar(n_channels, "n_channels", whole, min_val=1)
    check_scalar(noise, "noise", (*whole, float, np.floating), min_val=0)
    rng = check_random_state(random_state)
    y = rng.permutation(n_cases) % n_grades
    X = noise * rng.normal(size=(n_cases, n_channels, n_timepoints))
    t = np.linspace(0, 1, n_timepoints)
    for case, grade in zip(X, y, strict=True):
        if kind == "count":
            case[0] += _count(t, grade + 1, 2 * n_grades, rng)
        else:
            case[0] += _PATTERNS[kind](t, (grade + rng.uniform()) / n_grades, rng)
    return X, y
