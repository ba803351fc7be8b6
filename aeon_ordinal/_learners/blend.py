"""The default head: a ridge and a forest on each view, blended and then calibrated."""

from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import nnls

from aeon_ordinal._learners import forest
from aeon_ordinal._learners.ridge import above, fit_ridge
from aeon_ordinal._workers import Workers

Pair = dict[str, Any]

_ROUNDS = 32  # of forest.FOLDS trees
_RIDGE_SIDE = 1024  # a ridge's time is cubic in the smaller side of its table
_RANKED_ON = 64  # cases from which each column's usual sway is taken
_EVENNESS = 10  # the pull of the blend's weights towards equal shares


def fit_pair(
    table: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Pair, np.ndarray]:
    """Fit a ridge and a forest, and give their (learner, case, k) held-out scores.

    On a table that is both tall and wide, the ridge is the mean of several, each on
    some of the columns.
    """
    n_parts = -(-table.shape[1] // _RIDGE_SIDE) if len(table) > _RIDGE_SIDE else 1
    parts = np.array_split(table, n_parts, axis=1)
    jobs: list = [partial(fit_ridge, part, above(ranks), weights) for part in parts]
    grade_weights = np.bincount(ranks, weights) / np.bincount(ranks)
    for seed in rng.integers(2**62, size=_ROUNDS):
        jobs.append(partial(forest.grow_round, table, ranks, grade_weights, seed))
    results = workers.map(lambda job: job(), jobs, "Learning")
    models, scores = zip(*results, strict=True)
    pair = {
        "coef": np.hstack([ridge.coef for ridge in models[:n_parts]]) / n_parts,
        "intercept": np.mean([ridge.intercept for ridge in models[:n_parts]], axis=0),
        "means": np.einsum("c,cf->f", (weights / len(table)).astype("f4"), table),
        "trees": forest.join(models[n_parts:])._asdict(),
    }
    sample = table[rng.permutation(len(table))[:_RANKED_ON]]
    pair["sway"] = np.abs(attribute_pair(pair, sample)[1]).mean(axis=1)
    by_learner = np.mean(scores[:n_parts], axis=0), np.mean(scores[n_parts:], axis=0)
    return pair, np.stack(by_learner)


def score_pair(pair: Pair, table: np.ndarray) -> np.ndarray:
    """Return (learner, case, k) scores."""
    # Unlike BLAS, einsum sums a row the same way whatever rows come with it.
    by_ridge = np.einsum("cf,kf->ck", table.astype(float), pair["coef"])
    by_trees = forest.predict(forest.Trees(**pair["trees"]), table)
    return np.stack([by_ridge + pair["intercept"], by_trees])


def attribute_pair(pair: Pair, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split the scores, summed over k, into a base and a part for each column.

    The results are indexed (learner) and (learner, case, column).
    """
    slopes = pair["coef"].sum(axis=0)
    base, by_trees = forest.attribute(forest.Trees(**pair["trees"]), table)
    bases = np.array([pair["intercept"].sum() + slopes @ pair["means"], base])
    return bases, np.stack([(table.astype(float) - pair["means"]) * slopes, by_trees])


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
