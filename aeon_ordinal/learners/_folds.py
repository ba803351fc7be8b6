"""The folds on which learners are scored."""

import numpy as np


def deal_folds(ranks: np.ndarray, n_folds: int) -> np.ndarray:
    """Deal each grade's cases round the folds. It suits grades of any size."""
    return np.argsort(ranks, kind="stable").argsort() % n_folds
