"""The training and the test cases of each resample."""

import numpy as np
from aeon.benchmarking.resampling import (
    resample_data_indices,
    stratified_resample_data_indices,
)
from sklearn.model_selection import GroupShuffleSplit, train_test_split

type Split = tuple[np.ndarray, np.ndarray]

_TEST_SIZE = 0.3
_TRIES = 100


def first_split(ranks: np.ndarray, groups: np.ndarray | None) -> Split:
    """Split a set that has no split of its own."""
    if groups is not None:
        return _split_groups(ranks, groups, _TEST_SIZE, [])
    strata = None if 1 in np.bincount(ranks) else ranks
    train, test = train_test_split(
        np.arange(len(ranks)), test_size=_TEST_SIZE, stratify=strata, random_state=0
    )
    return train, test


def next_split(
    ranks: np.ndarray, groups: np.ndarray | None, earlier: list[Split]
) -> Split:
    """Draw another split, with as many test groups or cases as the first."""
    train, test = earlier[0]
    if groups is not None:
        return _split_groups(ranks, groups, len(set(groups[test])), earlier)
    # aeon stratifies only where both splits hold the same grades.
    same_grades = set(ranks[train]) == set(ranks[test])
    resample = (
        stratified_resample_data_indices if same_grades else resample_data_indices
    )
    new_train, new_test = resample(ranks[train], ranks[test], random_state=len(earlier))
    pool = np.concatenate([train, test])
    return pool[new_train], pool[new_test]


def _split_groups(
    ranks: np.ndarray, groups: np.ndarray, test_size: float, earlier: list[Split]
) -> Split:
    """Hold out whole groups, keeping the cases in their recorded order."""
    if len(set(groups)) < 2:
        raise ValueError("All cases are of one group, so none can be held out.")
    used = {test.tobytes() for _, test in earlier}

    def merit(split: Split) -> tuple[int, bool, int]:
        train, test = split
        return len(set(ranks[train])), test.tobytes() not in used, len(set(ranks[test]))

    draws = GroupShuffleSplit(_TRIES, test_size=test_size, random_state=len(earlier))
    return max(draws.split(ranks, groups=groups), key=merit)
