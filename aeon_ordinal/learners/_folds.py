"""The folds on which learners are scored. No other module makes any.

A case's neighbours, such as other windows of its subject, are far more like it than a
new subject will be. Scores are honest only if they are held out together.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from aeon_ordinal._compile import kernel
from aeon_ordinal.learners._scaling import Scaling

_FEW = 10  # so few distinct rows, of so few columns, are categories and not copies
_RUNS = 40  # enough units to tell how far neighbours depend on each other
_COMPARED_COLUMNS = 256
_STAY = 0.5  # a cut moves all the way only to a jump this much above the usual


class Folds(NamedTuple):
    """The fold of each case, and its unit: the cases that it may depend on."""

    numbers: np.ndarray
    units: np.ndarray  # groups or, without any, short runs of a stratum's rows
    honest: np.ndarray  # false where a case's group had to be cut across folds
    grouped: bool

    @property
    def tests(self) -> list[np.ndarray]:
        """A mask of the cases of each fold that leaves some to learn from."""
        masks = (self.numbers == n for n in np.unique(self.numbers))
        return [mask for mask in masks if not mask.all()]

    def take(self, cases: np.ndarray) -> Self:
        return self._replace(
            numbers=self.numbers[cases],
            units=self.units[cases],
            honest=self.honest[cases],
        )


def make_folds(
    table: np.ndarray,
    strata: np.ndarray,
    groups: np.ndarray | None = None,
    n_folds: int = 5,
    split_lone: bool = True,
) -> Folds:
    """Hold out whole groups or, without any, stretches of each stratum's rows.

    ``table`` shows how alike the cases are, and its exact copies stay together. With
    ``split_lone``, a stratum that only one fold would have is cut into stretches too,
    since nothing could be learned of it otherwise.
    """
    originals = _originals(table)
    distinct = originals == np.arange(len(table))
    if groups is None:
        places = np.argsort(strata, kind="stable").argsort()[originals]
        numbers, units = (
            np.zeros(len(table), int),
            places // max(1, len(table) // _RUNS),
        )
        to_cut = distinct
    else:
        units = pd.factorize(groups)[0]
        means = np.bincount(units, strata) / np.bincount(units)
        numbers = (np.argsort(means, kind="stable").argsort() % n_folds)[units]
        is_lone = pd.Series(numbers).groupby(strata).transform("nunique") == 1
        to_cut = distinct & is_lone.to_numpy() & split_lone
    if to_cut.any():
        numbers[to_cut] = _stretches(table, np.flatnonzero(to_cut), strata, n_folds)
    if np.ptp(numbers[originals]):
        numbers = numbers[originals]
    honest = ~to_cut[originals] | (groups is None)
    return Folds(numbers, units, honest, groups is not None)


def _originals(table: np.ndarray) -> np.ndarray:
    """Return the first row that equals each row."""
    hashes = np.zeros(len(table), np.int64)
    _hash_rows(np.array(table, order="C").view(np.int32), hashes)
    copies, distinct = pd.factorize(hashes)
    firsts = np.empty(len(distinct), int)
    firsts[copies[::-1]] = np.arange(len(table))[::-1]
    if len(firsts) == 1 or max(len(firsts), table.shape[1]) < _FEW:
        return np.arange(len(table))
    return firsts[copies]


@kernel
def _hash_rows(words: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(words)):
        for j in range(words.shape[1]):
            mixed = (words[row, j] + (j << 32)) * 0x2545F4914F6CDD1D
            hashes[row] += (mixed ^ mixed >> 29) * 0x5851F42D4C957F2D >> 3


def _stretches(
    table: np.ndarray, cases: np.ndarray, strata: np.ndarray, n_folds: int
) -> np.ndarray:
    """Cut each stratum's cases into a run for each fold, where neighbours differ."""
    by_stratum = np.argsort(strata[cases], kind="stable")
    rows = table[:, :: -(-table.shape[1] // _COMPARED_COLUMNS)][cases[by_stratum]]
    steps = np.diff(Scaling.fit(rows).transform(rows), axis=0)
    jumps = np.einsum("cf,cf->c", steps, steps)
    numbers, first = np.arange(len(cases)) % n_folds, 0
    for size in np.unique(strata[cases], return_counts=True)[1]:
        if size > n_folds:
            cuts = _cuts(jumps[first : first + size - 1], n_folds)
            numbers[first : first + size] = np.searchsorted(cuts, np.arange(size))
        first += size
    return numbers[by_stratum.argsort()]


def _cuts(jumps: np.ndarray, n_folds: int) -> np.ndarray:
    """Move each of the even cuts, by half a run at most, to the largest jump."""
    run = (len(jumps) + 1) / n_folds
    even = run * np.arange(1, n_folds)[:, None]
    moves = (np.arange(1, len(jumps) + 1) - even) / (run / 2)
    worth = jumps / (np.median(jumps) or 1) - _STAY * np.abs(moves)
    return np.where((moves > -1) & (moves <= 1), worth.round(3), -np.inf).argmax(axis=1)
