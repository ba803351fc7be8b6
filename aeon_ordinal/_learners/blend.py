"""The default head: a ridge and a forest on each view, blended and then calibrated."""

from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import nnls

from aeon_ordinal._learners import forest
from aeon_ordinal._learners.ridge import above, fit_ridge
from aeon_ordinal._workers import Workers

Pair = dict[str, Any]

_ROUNDS = 20  # of forest.FOLDS trees
_EVENNESS = 10  # the pull of the blend's weights towards equal shares


def fit_pair(
    table: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Pair, np.ndarray]:
    """Fit a ridge and a forest, and give their (learner, case, k) held-out scores."""
    grade_weights = np.bincount(ranks, weights) / np.bincount(ranks)
    jobs: list = [partial(fit_ridge, table, above(ranks), weights)]
    for seed in rng.integers(2**62, size=_ROUNDS):
        jobs.append(partial(forest.grow_round, table, ranks, grade_weights, seed))
    (ridge, by_ridge), *rounds = workers.map(lambda job: job(), jobs, "Learning")
    trees, by_round = zip(*rounds, strict=True)
    pair = {"ridge": ridge._asdict(), "trees": forest.join(trees)._asdict()}
    return pair, np.stack([by_ridge, np.mean(by_round, axis=0)])


def score_pair(pair: Pair, table: np.ndarray) -> np.ndarray:
    """Return (learner, case, k) scores."""
    # Unlike BLAS, einsum sums a row the same way whatever rows come with it.
    by_ridge = np.einsum("cf,kf->ck", table.astype(float), pair["ridge"]["coef"])
    by_trees = forest.predict(
        forest.Trees(**pair["trees"]), table, np.arange(len(table))
    )
    return np.stack([by_ridge + pair["ridge"]["intercept"], by_trees])


def fit_shares(
    held_out: np.ndarray, ranks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Weigh the learners by non-negative least squares on their held-out scores."""
    n_learners, root = len(held_out), np.sqrt(weights)[:, None]
    errors = ((held_out - above(ranks)) * root).reshape(n_learners, -1)
    # For shares that sum to 1, the blend's error is the blend of the errors. Solving
    # with their sum drawn towards 1, and rescaling, gives that constrained optimum.
    design = np.vstack(
        [errors.T, np.sqrt(_EVENNESS) * np.eye(n_learners), np.ones(n_learners)]
    )
    shares = nnls(design, np.eye(1, len(design), len(design) - 1)[0])[0]
    return shares / shares.sum()


def blend(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return (scores * shares[:, None, None]).sum(axis=0)
