import numpy as np
import oracles
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge
from sklearn.preprocessing import KernelCenterer

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners import Scaling, _blend, _kernel_ridge, _ridge
from aeon_ordinal.learners._calibration import (
    fit_logistic,
    ordinal_terms,
)
from aeon_ordinal.learners._growth import grow_forest, quantise
from aeon_ordinal.learners._kernel_ridge import fit_kernel_ridge
from aeon_ordinal.learners._task import Task


def above(ranks):
    return 1.0 * (ranks[:, None] > np.arange(ranks.max()))


def grades_or_tree(codes, weights, is_tree):
    """Grades, or classes under the nodes 0-1, 0-2 and 3-4."""
    if not is_tree:
        task = Task.of_grades(codes, weights, [])
        assert_allclose(task.targets, above(codes))
        return task
    ranges = [(0, 2), (0, 3), (3, 5), *((k, k + 1) for k in range(5))]
    return Task(codes, np.array(ranges), weights, [])


@settings(max_examples=20)
@given(oracles.rngs, st.sampled_from([3, 14, 40]))
def test_ridge_equals_refitting_without_each_fold(rng, width):
    table, weights = rng.normal(2, size=(14, width)), rng.uniform(0.5, 2, 14)
    targets = above(np.argsort(table[:, 0]).argsort() // 5)
    folds = rng.permutation(14) % 4 - 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_ridge, "_CELLS", 12)
        model, held_out = _ridge.fit_ridge(
            table, targets, weights, [folds == fold for fold in range(3)], Workers()
        )

    def refit(keep):
        return Ridge(model.alpha).fit(table[keep], targets[keep], weights[keep])

    assert_allclose(model.coef, refit(slice(None)).coef_, atol=1e-8)
    assert_allclose(model.intercept, refit(slice(None)).intercept_, atol=1e-8)
    for fold in range(3):
        expected = refit(folds != fold).predict(table[folds == fold])
        assert_allclose(held_out[folds == fold], expected, atol=1e-7)


@given(oracles.rngs)
def test_scaling_equals_its_formula(rng):
    table = rng.normal(size=(21, 4)) * [1e-9, 1, 1e9, 0] + 5e-9
    low, centre, high = np.quantile(table, [0.1, 0.5, 0.9], axis=0)
    new = np.vstack([table, [np.nan, 1e99, -1e99, 7]])
    z = (new - centre)[:, :3] / (high - low)[:3]
    expected = np.pad(np.nan_to_num(z / (1 + abs(z))), [(0, 0), (0, 1)])
    assert_allclose(Scaling.fit(table).transform(new), expected, atol=1e-6)


def test_calibration_recovers_known_chances_from_shrunken_scores():
    rng = np.random.default_rng(0)
    logits = np.outer(rng.normal(size=20_000), [0, 1.5, 3]) + np.array([0, 1, -0.5])
    truth = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    ranks = (rng.random((20_000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    scores = logits[:, 1:2] * [0.05, 0.03] + [0.6, 0.3]
    model = fit_logistic(ordinal_terms(scores), ranks, np.ones(20_000))
    assert_allclose(model.probabilities(ordinal_terms(scores)), truth, atol=0.03)
    crossed = model.probabilities(ordinal_terms(np.array([[-0.5, 1.5]])))
    assert (crossed > 0).all()
    assert_allclose(crossed.sum(), 1)


def walk(trees, root, row):
    path = [root]
    while step := trees.links[path[-1], 1]:
        feature, threshold = trees.links[path[-1], 0], trees.thresholds[path[-1]]
        path.append(path[-1] + step + (row[feature] >= threshold))
    return path


@settings(max_examples=25)
@given(oracles.rngs, st.integers(2, 5), st.booleans())
def test_trees_hold_the_fractions_of_the_cases_that_reach_them(rng, n_grades, is_tree):
    table = rng.uniform(-1, 1, (40, 40)).round(1).astype(np.float32)
    ranks, weights = np.arange(40) % n_grades, rng.uniform(0.5, 2, 40)
    train = rng.permutation(40) < 32
    task = grades_or_tree(ranks, weights, is_tree)
    trees, _ = grow_forest(quantise(table), task, train, 3, rng)
    values = trees.values.toarray()
    leaves = []
    for root, size in zip(
        np.cumsum(trees.sizes) - trees.sizes, trees.sizes, strict=True
    ):
        paths = [walk(trees, root, row) for row in table]
        for node in range(root, root + size):
            inside = train & [node in path for path in paths]
            targets = task.targets[inside]
            fractions = np.average(targets, axis=0, weights=weights[inside])
            assert inside.sum() >= 2
            assert_allclose(values[node], fractions, atol=1e-6)
        leaves.append(values[[path[-1] for path in paths]])
    predicted = trees.predict(table)
    assert_allclose(predicted, np.mean(leaves, axis=0), atol=1e-6)


@settings(max_examples=25)
@given(oracles.rngs, st.booleans())
def test_a_root_takes_the_split_with_the_least_squared_error(rng, is_tree):
    # Any cut on a yes/no column makes the same split, so the best is known. With many
    # copies of each column, every one of them is cut.
    table = np.tile(rng.integers(2, size=(100, 16)).astype(np.float32), 64)
    ranks = np.arange(100) % 4
    weights = rng.uniform(0.5, 2, 4)[ranks]
    inside = rng.permutation(100) < 80
    task = grades_or_tree(ranks, weights, is_tree)
    trees, gains = grow_forest(quantise(table), task, inside, 1, rng)

    def loss(side):
        targets, mass = task.targets[side], weights[side]
        return (mass @ (targets - np.average(targets, 0, mass)) ** 2).sum()

    losses = [loss(inside & (x > 0)) + loss(inside & (x == 0)) for x in table.T[:16]]
    assert_allclose(losses[trees.links[0, 0] % 16], min(losses), rtol=1e-5)
    left = ((trees.predict(table) - task.targets) ** 2).sum(axis=1) @ (weights * inside)
    assert_allclose(gains.sum(), loss(inside) - left, rtol=1e-3)


@settings(max_examples=20)
@given(oracles.rngs)
def test_weights_are_the_constrained_optimum(rng):
    ranks = np.arange(60) % 3
    noise = rng.normal(size=(4, 60, 2)) * rng.uniform(0.1, 2, (4, 1, 1))
    scores = above(ranks) + noise + noise[0]

    pull = _blend._EVENNESS * ((scores - above(ranks)) ** 2).sum(axis=(1, 2)).min()

    def loss(weights):
        error = _blend.blend(scores, weights) - above(ranks)
        return (error**2).sum() + pull * ((weights - 0.25) ** 2).sum()

    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    best = minimize(loss, [0.25] * 4, bounds=[(0, 1)] * 4, constraints=whole, tol=1e-9)
    assert_allclose(
        _blend.fit_blend(scores, above(ranks), np.ones(60)), best.x, atol=1e-3
    )


@settings(max_examples=10)
@given(oracles.rngs)
def test_the_kernel_ridge_is_near_the_exact_one_and_its_credits_add_up(rng):
    table, relevance = (
        rng.normal(size=(80, 3)).astype(np.float32),
        np.array([4.0, 1, 0]),
    )
    targets = above(np.digitize(np.abs(table[:, 0]), [0.5, 1]))
    with pytest.MonkeyPatch.context() as patch:  # it is exact only in the limit
        patch.setattr(_kernel_ridge, "_FEWEST_WAVES", 1024)
        model = fit_kernel_ridge(table, targets, np.ones(80), relevance, rng)
    points = table * np.sqrt(relevance / (relevance @ table.var(axis=0)))
    kernel = np.exp(-cdist(points, points, "sqeuclidean") / 2)
    kernel = KernelCenterer().fit_transform(kernel)
    penalised = kernel + 0.05 * kernel.diagonal().mean() * np.eye(80)
    exact = targets.mean(0) + kernel @ np.linalg.solve(
        penalised, targets - targets.mean(0)
    )
    assert np.abs(model.predict(table) - exact).mean() < 0.04
    credits = np.zeros(table.shape)
    base = model.attribute(table, np.array([1.0, -2]), credits)
    assert_allclose(
        base + credits.sum(axis=1), model.predict(table) @ [1, -2], atol=1e-4
    )
    assert not credits[:, 2].any()


def test_cases_of_little_weight_do_not_choose_the_splits():
    rng = np.random.default_rng(0)
    ranks, is_heavy = np.arange(400) % 2, np.arange(400) < 40
    table = rng.uniform(-1, 1, (400, 2)).astype(np.float32)
    table[is_heavy, 0], table[~is_heavy, 1] = ranks[is_heavy], ranks[~is_heavy]
    task = Task.of_grades(ranks, np.where(is_heavy, 1, 1e-4), [])
    gains = grow_forest(quantise(table), task, ranks >= 0, 20, rng)[1]
    assert gains[0] > 50 * gains[1]


@pytest.mark.parametrize("rare", [-0.5, 0.5])
def test_a_column_that_is_mostly_one_value_is_split(rare):
    rng, ranks = np.random.default_rng(0), (np.arange(300) < 10).astype(int)
    table = np.zeros((300, 40), np.float32)
    table[:4, 17] = rare
    task = Task.of_grades(ranks, np.ones(300), [])
    trees = grow_forest(quantise(table), task, ranks >= 0, 20, rng)[0]
    assert (trees.predict(table[:4]) > 0.9).all()
