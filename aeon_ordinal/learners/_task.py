"""What the learners are asked to learn.

Classes are numbered so that every set of them that matters is a range: the grades above
a given one, or the classes below a node of a tree. Each such range is a target, which
is 1 for its cases and 0 for the others.
"""

from typing import NamedTuple, Self

import numpy as np


class Task(NamedTuple):
    """Cases, the targets to learn from them, and the folds on which to be scored."""

    codes: np.ndarray  # the number of each case's class
    ranges: np.ndarray  # (target, 2): its first class, and the one after its last
    weights: np.ndarray
    tests: list[np.ndarray]  # a mask of the cases of each fold

    @classmethod
    def of_grades(
        cls, ranks: np.ndarray, weights: np.ndarray, tests: list[np.ndarray]
    ) -> Self:
        """Make the task whose targets are "above grade k"."""
        firsts = np.arange(1, ranks.max() + 1)
        ranges = np.column_stack([firsts, np.full_like(firsts, ranks.max() + 1)])
        return cls(ranks, ranges, weights, tests)

    @property
    def targets(self) -> np.ndarray:
        """The (case, target) table of zeros and ones."""
        first, last = self.ranges.T
        codes = self.codes[:, None]
        return ((first <= codes) & (codes < last)).astype(float)
