"""The bounds that keep a few wild values from ruling a column."""

import numpy as np


def find_bounds(table: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return the lowest and the highest value to clip each column to.

    A column's usual range spans the 10% to 90% points of every grade, so a rare grade
    is no outlier. A value more than that range away from it is wild. A side with no
    wild value has no bound, and else its bound is the last value that is not wild.
    """
    grades = [table[ranks == rank] for rank in np.unique(ranks)]
    low = np.min([np.quantile(rows, 0.1, 0, method="higher") for rows in grades], 0)
    high = np.max([np.quantile(rows, 0.9, 0, method="lower") for rows in grades], 0)
    reach = np.where(high > low, high - low, np.inf)
    under, over = table < low - reach, table > high + reach
    least = table.min(axis=0, where=~under, initial=np.inf)
    most = table.max(axis=0, where=~over, initial=-np.inf)
    return np.where([under.any(0), over.any(0)], [least, most], [[-np.inf], [np.inf]])
