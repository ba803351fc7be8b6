"""Ridge regression, with its penalty chosen on held-out folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.utils import gen_batches

from aeon_ordinal._workers import Workers

ALPHAS = np.logspace(-3.5, 2.5, 9).tolist()  # times an average row's squared length
# Where each fold has a table of its own, tuning would be on the very cases scored.
UNTUNED = [ALPHAS[len(ALPHAS) // 2]]
_LARGEST_SIDE, _PART_WIDTH = 2048, 1024  # time is cubic in a table's smaller side
_TUNED_ON = 300  # about the side of a table on which to choose the penalty
_ROUNDING = 1e-9  # in a scaled table, rows that are shorter say nothing
_CELLS = 2**22  # table cells handled at once

# Given a penalty, a solver returns (row or column, target) coefficients and intercepts.
type Solver = Callable[[float], tuple[np.ndarray, np.ndarray]]


class _Problem(NamedTuple):
    """A ridge's equations, in terms of the rows or of the columns."""

    solver: Callable[[np.ndarray], Solver]  # for the cases that a mask marks
    design: Callable[[np.ndarray], np.ndarray]  # what a solution multiplies for them
    to_coef: Callable[[np.ndarray], np.ndarray]
    unit: float  # the squared length of an average row


class _Solution(NamedTuple):
    coef: np.ndarray  # (column, target)
    intercept: np.ndarray  # of the centred table
    held_out: np.ndarray
    alpha: float
    relative: float  # alpha over the problem's unit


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

    def attribute(
        self, table: np.ndarray, contrast: np.ndarray, credits: np.ndarray
    ) -> float:
        """Add each column's part of ``scores @ contrast`` to credits; give the rest."""
        slopes = contrast @ self.coef
        credits[:, self.columns] += (table[:, self.columns] - self.means) * slopes
        return contrast @ self.intercept + slopes @ self.means

    def moved(self, columns: np.ndarray) -> Self:
        """The same model, for a table that holds column i at ``columns[i]``."""
        return replace(self, columns=columns[self.columns])


def fit_ridge(
    table: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    tests: list[np.ndarray],
    workers: Workers,
    alphas: Sequence[float] = ALPHAS,
) -> tuple[Ridge, np.ndarray]:
    """Return the best ridge for targets in [0, 1], and its out-of-fold scores.

    ``tests`` masks the cases of each fold. A table that is both tall and wide is split
    by columns, and the ridges of the parts are averaged.
    """
    width = table.shape[1]
    n_parts = -(-width // _PART_WIDTH) if min(table.shape) > _LARGEST_SIDE else 1
    means = (weights / weights.sum()).astype(table.dtype) @ table

    def solve(
        part: slice, some: slice | np.ndarray, alphas: Sequence[float]
    ) -> _Solution:
        rows = table[some, part]
        masks = [test[some] for test in tests if 0 < test[some].sum() < len(rows)]
        side = _by_rows if len(rows) <= rows.shape[1] else _by_columns
        task = targets[some], weights[some], masks
        return _tune(side(rows, means[part], *task), alphas, *task)

    def fit_part(part: slice) -> _Solution:
        # The best penalty hardly depends on the number of cases, so fewer can find it.
        step = min(len(table), part.stop - part.start) // _TUNED_ON
        if step < 2 or len(alphas) == 1:
            return solve(part, slice(None), alphas)
        some = np.random.default_rng(0).permutation(len(table))[::step]
        return solve(part, slice(None), [solve(part, some, alphas).relative])

    parts = list(gen_batches(width, -(-width // n_parts)))
    coefs, intercepts, scores, chosen, _ = zip(
        *workers.map(fit_part, parts), strict=True
    )
    coef = np.ascontiguousarray(np.vstack(coefs).T / len(parts), table.dtype)
    intercept, alpha = (
        np.mean(intercepts, axis=0) - coef @ means,
        float(np.mean(chosen)),
    )
    return Ridge(np.arange(width), coef, intercept, means, alpha), np.mean(scores, 0)


def _by_rows(
    table: np.ndarray,
    means: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    tests: list[np.ndarray],
) -> _Problem:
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
    return _Problem(solver, gram.__getitem__, lambda dual: (dual.T @ centred).T, unit)


def _by_columns(
    table: np.ndarray,
    means: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    tests: list[np.ndarray],
) -> _Problem:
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

    left_out = {(~test).tobytes(): moments(test) for test in tests}
    whole = sum(left_out.values(), moments(sum(tests, np.zeros(len(table))) == 0))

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
    return _Problem(solver, lambda test: table[test] - means, np.asarray, unit)


def _tune(
    problem: _Problem,
    relative: Sequence[float],
    targets: np.ndarray,
    weights: np.ndarray,
    tests: list[np.ndarray],
) -> _Solution:
    """Walk downhill from the middle penalty, and solve for all cases where it ends."""
    alphas = np.multiply(relative, problem.unit + _ROUNDING)
    folds = [(test, problem.solver(~test), problem.design(test)) for test in tests]

    @cache
    def scores(step: int) -> np.ndarray:
        held_out = np.tile(np.average(targets, 0, weights), (len(targets), 1))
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
    solution, intercept = problem.solver(np.ones(len(targets), bool))(alphas[best])
    coef = problem.to_coef(solution)
    return _Solution(coef, intercept, scores(best), alphas[best], relative[best])


def _solve(
    matrix: np.ndarray, penalty: np.ndarray | float, sides: np.ndarray
) -> np.ndarray:
    system = matrix.copy()
    # The floor is above the matrix's rounding, so the factorisation cannot fail.
    floor = 4 * np.finfo(system.dtype).eps * np.trace(system)
    system.flat[:: len(system) + 1] += np.maximum(penalty, floor)
    factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, sides.astype(system.dtype), check_finite=False)
