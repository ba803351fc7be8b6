"""Collections too large to clean at once, and the sample that is learned from."""

import re
from collections.abc import Callable

import numpy as np
from sklearn.utils import gen_batches

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._typing import Collection, SeriesLike

_LARGE = 2**24  # readings
_RUN = 16  # cases are drawn with their neighbours, from which timelines are learned
_FEWEST = 50  # cases of each class that are kept, if it has as many


class Deferred(list[np.ndarray]):
    """Stands for cleaned cases, and cleans only those that are taken.

    It is a list in name alone, since aeon passes on nothing else.
    """

    def __init__(
        self, X: SeriesLike, clean: Callable[[SeriesLike], Collection]
    ) -> None:
        self.X, self.clean, self.size = X, clean, count_readings(X)

    def __len__(self) -> int:
        return self.X.sizes["case"] if is_labelled(self.X) else len(self.X)

    def __getitem__(self, case: int) -> np.ndarray:  # type: ignore[override]
        return self.take(slice(case, case + 1))[0]

    def take(
        self,
        index: np.ndarray | slice,
        clean: Callable[[SeriesLike], Collection] | None = None,
    ) -> Collection:
        """Clean the cases of a slice or a mask."""
        numbers = (
            np.r_[slice(*index.indices(len(self)))]
            if isinstance(index, slice)
            else np.flatnonzero(index)
        )
        try:
            return (clean or self.clean)(take_given(self.X, numbers))
        except ValueError as error:  # it has counted only the cases taken
            text = re.sub(
                r"(?<=^Case )\d+", lambda m: str(numbers[int(m[0])]), str(error)
            )
            raise ValueError(text) from None


def count_readings(X: SeriesLike) -> int:
    """About how many an array or a list of them holds; 0 for anything else."""
    if isinstance(X, list):
        return len(X) * getattr(X[0], "size", 0) if X else 0
    is_array = isinstance(X, np.ndarray) or (is_labelled(X) and "case" in X.dims)
    return X.size if is_array and X.ndim > 1 else 0


def is_large(X: SeriesLike) -> bool:
    return count_readings(X) > _LARGE


def batches_of(cases: Deferred) -> list[slice]:
    return list(gen_batches(len(cases), len(cases) * _LARGE // (8 * cases.size) + 1))


def take_given(X: SeriesLike, numbers: np.ndarray) -> SeriesLike:
    """Keep some cases of an array, a list or labelled series."""
    if is_labelled(X):
        return X.isel(case=numbers)
    return [X[i] for i in numbers] if isinstance(X, list) else X[numbers]


def spread_over(n_cases: int, most: int) -> np.ndarray:
    """Mask about ``most`` cases, in short runs, and the same ones each time."""
    n_runs = -(-n_cases // _RUN)
    drawn = np.random.default_rng(0).permutation(n_runs) < -(-most // _RUN)
    return drawn.repeat(_RUN)[:n_cases]


def draw_sample(codes: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Mask about ``most`` cases. Give the number that one of each class stands for."""
    kept = spread_over(len(codes), most)
    for code in np.flatnonzero(np.bincount(codes, kept) < _FEWEST):
        members = np.flatnonzero(codes == code)
        kept[members[:: -(-len(members) // _FEWEST)]] = True
    return kept, np.bincount(codes) / np.bincount(codes, kept)
