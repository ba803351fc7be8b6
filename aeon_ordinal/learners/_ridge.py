"""Ridge regression, with its penalty chosen on held-out folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.utils import gen_batches

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._folds import held_out_masks

ALPHAS = np.logspace(-3.5, 2.5, 9)  # times the squared length of an average row
_LARGEST_SIDE, _PART_WIDTH = 2048, 1024  # time is cubic in a table's smaller side
_CELLS = 2**22  # table cells handled at once

# Given a penalty, a solver returns (row or column, target) coefficients and intercepts.
type Solver = Callable[[float], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Ridge:
    """A linear model of some columns of a table."""

    columns: np.ndarray
    coef: np.ndarray  # (target, column)
    intercept: np.ndarray
    means: np.ndarray  # of the columns in training, from which credit is measured
    alpha: float = np.nan

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Return (case, target) scores."""
        # Unlike BLAS, einsum sums a row the same way whatever rows come with it.
        read = table.take(self.columns, axis=1)
        return np.einsum("cf,kf->ck", read, self.coef) + self.intercept

    def attribute(self, table: np.ndarray, weight: float, credits: np.ndarray) -> float:
        """Add each column's part of the summed scores to ``credits``; give the rest."""
        slopes = weight * self.coef.sum(axis=0, dtype=float)
        credits[:, self.columns] += (table[:, self.columns] - self.means) * slopes
        return weight * self.intercept.sum() + slopes @ self.means

    def moved(self, columns: np.ndarray) -> Self:
        """The same model, for a table that holds column i at ``columns[i]``."""
        return replace(self, columns=columns[self.columns])


def fit_ridge(
    table: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    workers: Workers,
) -> tuple[Ridge, np.ndarray]:
    """Return the best ridge for targets in [0, 1], and its out-of-fold scores.

    A table that is both tall and wide is split by columns, and the ridges of the parts
    are averaged.
    """
    width = table.shape[1]
    n_parts = -(-width // _PART_WIDTH) if min(table.shape) > _LARGEST_SIDE else 1
    means = (weights / weights.sum()).astype(table.dtype) @ table
    masks = held_out_masks(folds)

    def fit_part(part: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        rows = table[:, part]
        side = _by_rows if len(rows) <= rows.shape[1] else _by_columns
        coef, intercept, scores, alpha = side(
            rows, means[part], targets, weights, masks
        )
        return coef, intercept - means[part] @ coef, scores, alpha

    parts = list(gen_batches(width, -(-width // n_parts)))
    coefs, intercepts, scores, alphas = zip(*workers.map(fit_part, parts), strict=True)
    coef = np.ascontiguousarray(np.vstack(coefs).T / len(parts), table.dtype)
    intercept, alpha = np.mean(intercepts, axis=0), float(np.mean(alphas))
    return Ridge(np.arange(width), coef, intercept, means, alpha), np.mean(scores, 0)


def _by_rows(
    table: np.ndarray,
    means: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    masks: list[np.ndarray],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Solve a wide table through the products of its rows."""
    centred = table - means
    gram = centred @ centred.T

    def solver(train: np.ndarray) -> Solver:
        matrix = gram[train].compress(train, axis=1)
        sides = np.column_stack([targets[train], np.ones(len(matrix))])

        def solve(alpha: float) -> tuple[np.ndarray, np.ndarray]:
            # The last column finds the intercept, which has no penalty.
            solved = _solve(matrix, alpha / weights[train], sides)
            intercept = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()
            dual = np.zeros(targets.shape, gram.dtype)
            dual[train] = solved[:, :-1] - solved[:, -1:] * intercept
            return dual, intercept

        return solve

    unit = np.average(gram.diagonal(), weights=weights)
    dual, intercept, scores, alpha = _tune(
        solver, lambda test: gram[test], unit, targets, weights, masks
    )
    return (dual.T @ centred).T, intercept, scores, alpha


def _by_columns(
    table: np.ndarray,
    means: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    masks: list[np.ndarray],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Solve a tall table through the products of its columns."""
    width = table.shape[1]

    def moments(cases: np.ndarray) -> np.ndarray:
        """Weighted sums of products among the columns, the targets and a constant."""
        found = np.flatnonzero(cases)
        sums = np.zeros(2 * [width + targets.shape[1] + 1])
        for first in range(0, len(found), step := max(1, _CELLS // len(sums))):
            some = found[first : first + step]
            parts = table[some] - means, targets[some], np.ones((len(some), 1))
            rows = np.hstack(parts, dtype=table.dtype)
            rows *= np.sqrt(weights[some, None]).astype(table.dtype)
            sums += rows.T @ rows
        return sums

    left_out = {(~test).tobytes(): moments(test) for test in masks}
    whole = sum(left_out.values(), moments(~np.any(masks, axis=0)))

    def solver(train: np.ndarray) -> Solver:
        sums = whole - left_out.get(train.tobytes(), 0)
        centre = sums[-1, :-1] / sums[-1, -1]
        products = sums[:width, :-1] - np.outer(sums[:width, -1], centre)
        matrix = products[:, :width].astype(table.dtype)

        def solve(alpha: float) -> tuple[np.ndarray, np.ndarray]:
            coef = _solve(matrix, alpha, products[:, width:])
            return coef, centre[width:] - centre[:width] @ coef

        return solve

    unit = whole.diagonal()[:width].sum() / weights.sum()
    return _tune(
        solver, lambda test: table[test] - means, unit, targets, weights, masks
    )


def _tune(
    solver: Callable[[np.ndarray], Solver],
    design: Callable[[np.ndarray], np.ndarray],
    unit: float,
    targets: np.ndarray,
    weights: np.ndarray,
    masks: list[np.ndarray],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Walk downhill from the middle penalty, and solve for all cases where it ends.

    Return the coefficients, the intercept, the out-of-fold scores and the penalty.
    """
    alphas = ALPHAS * (unit or 1)
    folds = [(test, solver(~test), design(test)) for test in masks]

    @cache
    def scores(step: int) -> np.ndarray:
        held_out = targets.copy()
        for test, solve, rows in folds:
            coef, intercept = solve(alphas[step])
            held_out[test] = rows @ coef + intercept
        return held_out

    def loss(step: int) -> float:
        return weights @ ((scores(step).clip(0, 1) - targets) ** 2).sum(axis=1)

    best = len(alphas) // 2
    for way in -1, 1:
        while 0 <= best + way < len(alphas) and loss(best + way) < loss(best):
            best += way
    coef, intercept = solver(np.ones(len(targets), bool))(alphas[best])
    return coef, intercept, scores(best), alphas[best]


def _solve(
    matrix: np.ndarray, penalty: np.ndarray | float, sides: np.ndarray
) -> np.ndarray:
    system = matrix.copy()
    # The floor is above the matrix's rounding, so the factorisation cannot fail.
    floor = 4 * np.finfo(system.dtype).eps * np.trace(system)
    system.flat[:: len(system) + 1] += np.maximum(penalty, floor)
    factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, sides.astype(system.dtype), check_finite=False)
