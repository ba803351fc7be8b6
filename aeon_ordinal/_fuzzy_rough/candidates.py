"""Which features the next greedy step may choose from."""

import numpy as np

from aeon_ordinal._fuzzy_rough.relevance import explained_variance

NEAR_COPY = 0.9  # the least absolute correlation of two columns that say the same


class Candidates:
    """The features that are free, as a mask says, and not yet selected."""

    def __init__(self, free: np.ndarray) -> None:
        self.free = free

    def offer(self) -> np.ndarray:
        return np.flatnonzero(self.free)

    def remove(self, feature: int) -> None:
        self.free[feature] = False


class Shortlist(Candidates):
    """The columns that bear most on the class, with near copies left until last.

    A selection that stops far short of a reduct would otherwise fill with noise, which
    sets cases far apart, and with copies, which add as much distance as the original.
    """

    def __init__(
        self, free: np.ndarray, table: np.ndarray, codes: np.ndarray, size: int
    ) -> None:
        super().__init__(free)
        shares = np.where(free, explained_variance(table, codes)[0], -1)
        self.free[np.argsort(-shares, kind="stable")[size:]] = False
        self._columns = table[:, 0] - table[:, 0].mean(axis=0)
        norms = np.linalg.norm(self._columns, axis=0)
        self._columns /= np.where(norms > 0, norms, 1)
        self._waiting = np.zeros_like(self.free)

    def offer(self) -> np.ndarray:
        if self._waiting[self.free].all():
            self._waiting[:] = False
        return np.flatnonzero(self.free & ~self._waiting)

    def remove(self, feature: int) -> None:
        super().remove(feature)
        self._waiting |= abs(self._columns[:, feature] @ self._columns) >= NEAR_COPY
