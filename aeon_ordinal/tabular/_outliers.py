"""The bounds that keep a few wild values from ruling a column."""

import numpy as np


def find_bounds(table: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return the lowest and the highest value to clip each column to.

    A column's usual range spans the 10% to 90% points of every grade, so a rare grade
    is no outlier. A value more than that range away from it is wild. A side with no
    wild value has no bound, and else its bound is the last value that is not wild.
    """
    grades = [np.sort(table[ranks == rank].T) for rank in np.unique(ranks)]
    cuts = [-(-(own.shape[1] - 1) // 10) for own in grades]
    low = np.min([own[:, cut] for own, cut in zip(grades, cuts, strict=True)], 0)
    high = np.max([own[:, -1 - cut] for own, cut in zip(grades, cuts, strict=True)], 0)
    reach = np.where(high > low, high - low, np.inf)
    under, over = table < low - reach, table > high + reach
    if not (under.any() or over.any()):
        return np.full((2, len(low)), [[-np.inf], [np.inf]])
    least = table.min(axis=0, where=~under, initial=np.inf)
    most = table.max(axis=0, where=~over, initial=-np.inf)
    return np.where([under.any(0), over.any(0)], [least, most], [[-np.inf], [np.inf]])
