"""How much higher a normal step scores when part of its context is unknown.

The context is unknown before a series' start and in its gaps. The effect is measured by
cutting pieces from the training series and making gaps in them.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls

_N_PIECES = 12
_LONG_GAP = 16  # steps, after which a filled value tells nothing of the true one
_MARGIN = 2.0  # times the typical effect, since it varies with where a gap falls
_N_ROUNDS = 10


def unknown_context(missing: np.ndarray, context: int) -> np.ndarray:
    """Describe what each step lacks, from a (channel, time) mask of the gaps.

    For windows of 1, 2, 4, ... steps that end at the step, a row says whether the
    window reaches back past the start, what share of it is missing, and what share has
    long been missing. Each share is given for the average channel and for any channel.
    """
    steps = np.arange(missing.shape[1])
    last_known = np.maximum.accumulate(np.where(missing, -_LONG_GAP, steps), axis=1)
    staleness = np.minimum((steps - last_known) / _LONG_GAP, 1) ** 2
    kinds = [f(x, axis=0) for x in (missing, staleness) for f in (np.mean, np.max)]
    totals = np.pad(np.cumsum(kinds, axis=1), [(0, 0), (1, 0)])
    columns = []
    for width in np.minimum(2 ** np.arange(context.bit_length() + 1), context + 1):
        sums = totals[:, steps + 1] - totals[:, np.maximum(steps + 1 - width, 0)]
        columns += [steps + 1 < width, *sums / width]
    return np.array(columns).T


def damaged_pieces(
    series: np.ndarray, length: int, rng: np.random.Generator
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield places in a series, and copies of them with gaps of every length."""
    for number in range(_N_PIECES):
        start = rng.integers(series.shape[1] - length + 1)
        place = slice(start, start + length)
        piece = series[:, place].astype(float)
        # The pieces go from many single missing steps to one run of a quarter.
        run = round(max(length / 4, 1) ** (number / (_N_PIECES - 1)))
        n_runs = max(1, int(length * rng.uniform(0.02, 0.3) / run))
        for first in rng.integers(1, length, n_runs):
            is_lost = rng.random(len(piece)) < rng.choice([1, 1 / len(piece)])
            piece[is_lost, first : first + run] = np.nan
        yield place, piece


def fit_allowance(unknown: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """Return weights on ``unknown_context`` that foretell a score's squared excess."""
    squares, variances = excess.clip(0) ** 2, np.ones(len(excess))
    # Reweighting makes the errors relative, as the excesses span orders of magnitude.
    for _ in range(_N_ROUNDS):
        weights = nnls(unknown / variances[:, None], squares / variances)[0]
        variances = np.sqrt(variances * (1 + unknown @ weights))
    return _MARGIN**2 * weights


def allowance(unknown: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return what to divide each score by. It is 1 where the context is complete."""
    return np.sqrt(1 + unknown @ weights)
