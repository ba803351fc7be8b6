"""The folds on which learners are scored. No other module makes any."""

import numpy as np
import pandas as pd

N_FOLDS = 5


def make_folds(
    strata: np.ndarray, groups: np.ndarray | None = None, n_folds: int = N_FOLDS
) -> np.ndarray:
    """Return the fold of each case, keeping groups whole and strata evenly spread."""
    units = np.arange(len(strata)) if groups is None else pd.factorize(groups)[0]
    means = np.bincount(units, strata) / np.bincount(units)
    return (np.argsort(means, kind="stable").argsort() % n_folds)[units]


def held_out_masks(folds: np.ndarray) -> list[np.ndarray]:
    """Mark the cases of each fold. Those of fold -1 are never held out."""
    return [folds == fold for fold in np.unique(folds[folds >= 0])]
