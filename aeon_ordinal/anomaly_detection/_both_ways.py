"""One score for each step, from those of reading a series forwards and backwards."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import grey_closing


def agree(scores: np.ndarray, allowances: np.ndarray) -> np.ndarray:
    """Keep what both readings found. Each argument has a row for each direction.

    A fault also spoils the context of the steps read after it. Those lie on opposite
    sides in the two readings, so the lower score marks the fault alone.
    """
    (forward, backward), trust = scores, allowances**-2
    at_step = np.minimum(forward, backward) * np.sqrt(trust.mean(axis=0))
    # A jump lies between two steps, and each reading meets it at a different one.
    at_jump = np.minimum(forward[1:], backward[:-1])
    at_jump *= np.sqrt((trust[0, 1:] + trust[1, :-1]) / 2)
    at_step[1:] = np.maximum(at_step[1:], at_jump - at_step[:-1].clip(0))
    return at_step


def fill_dips(scores: np.ndarray, widths: Sequence[int]) -> np.ndarray:
    """Raise short dips between high scores, as where a fault crosses normal values.

    Unlike smoothing, this leaves a lone spike as sharp as it was.
    """
    pad = max(widths)
    padded = np.pad(scores, pad, constant_values=scores.min())
    return np.mean([grey_closing(padded, w) for w in widths], axis=0)[pad:-pad]
