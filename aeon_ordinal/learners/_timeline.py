"""A forward filter, which lets a recording's past inform each window's grade.

The grades are a Markov chain whose transitions are counted in training. Neighbouring
windows share their errors, so each one's evidence is tempered by powers that are fitted
to out-of-fold probabilities.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from aeon_ordinal._compile import kernel

_LEAST_GAIN = 0.02  # of the log loss, without which the past is not used
_FITTED_ON = 20_000  # windows
_FINEST, _LONGEST = 16, 1024  # pauses are told apart from 1/16 of a stride to this many


class Timeline(NamedTuple):
    """Windows put in order of recording, and of time within each."""

    order: np.ndarray
    first: np.ndarray  # whether each is the first of its recording
    pauses: np.ndarray  # the steps since the window before; NaN if that is unknown


class _Moves(NamedTuple):
    """How each window follows the one before."""

    strides: np.ndarray
    first: np.ndarray  # whether there was none
    kinds: np.ndarray  # which of the transition matrices applies
    matrices: np.ndarray


@dataclass(frozen=True, eq=False)
class GradeFilter:
    """Revises each window's probabilities by those of the windows before it."""

    priors: np.ndarray
    transitions: np.ndarray  # (from, to), over one stride
    stride: float  # the usual pause in training
    powers: np.ndarray  # of remembered evidence, a window's own, and the forecast

    @classmethod
    def fit(
        cls, proba: np.ndarray, ranks: np.ndarray, timeline: Timeline
    ) -> Self | None:
        """Fit one to out-of-fold probabilities. Give None if the past does not help."""
        order, first, pauses = (part[:_FITTED_ON] for part in timeline)
        if first.all():
            return None
        priors = np.bincount(ranks) / len(ranks)
        proba, ranks, later = proba[order], ranks[order], np.flatnonzero(~first)
        counts = np.tile(priors, (len(priors), 1))  # so that no move is impossible
        np.add.at(counts, (ranks[later - 1], ranks[later]), 1)
        transitions = counts / counts.sum(axis=1, keepdims=True)
        model = cls(
            priors, transitions, float(np.median(pauses[later]) or np.nan), np.empty(0)
        )
        evidence, moves = model._evidence(proba), model._moves(first, pauses)

        def log_loss(found: np.ndarray) -> float:
            return -np.log(found[np.arange(len(ranks)), ranks] + 1e-12).mean()

        def relative_loss(powers: np.ndarray) -> float:
            revised = replace(model, powers=powers)._revise(evidence, moves)
            return (log_loss(revised) + 1e-3) / alone

        alone = log_loss(proba) + 1e-3
        best = minimize(
            relative_loss,
            [0.5, 0.7, 0.5],
            bounds=[(0.02, 1), (0.05, 1), (0, 1)],
            tol=1e-4,
        )
        return replace(model, powers=best.x) if best.fun < 1 - _LEAST_GAIN else None

    def revise(self, proba: np.ndarray, timeline: Timeline) -> np.ndarray:
        """Return the (window, grade) probabilities, given each window's past."""
        order, first, pauses = timeline
        revised = self._revise(self._evidence(proba[order]), self._moves(first, pauses))
        return revised[order.argsort()]

    def _evidence(self, proba: np.ndarray) -> np.ndarray:
        return np.log(proba / self.priors + 1e-12, order="C")

    def _moves(self, first: np.ndarray, pauses: np.ndarray) -> _Moves:
        strides = np.nan_to_num(pauses / self.stride, nan=1).clip(1 / _FINEST, _LONGEST)
        fine = (strides * _FINEST).round() / _FINEST
        strides = np.where(first, 1, np.where(strides < 1, fine, strides.round()))
        distinct, kinds = np.unique(strides, return_inverse=True)
        matrices = np.stack([self._transitions_over(count) for count in distinct])
        return _Moves(strides, first, kinds, matrices)

    def _revise(self, evidence: np.ndarray, moves: _Moves) -> np.ndarray:
        revised = np.empty(evidence.shape)
        _revise(evidence, *moves, self.priors, self.powers, revised)
        return revised

    def _transitions_over(self, strides: float) -> np.ndarray:
        if strides >= 1:
            return np.linalg.matrix_power(self.transitions, int(strides))
        return strides * self.transitions + (1 - strides) * np.eye(len(self.priors))


@kernel
def _revise(
    evidence: np.ndarray,
    strides: np.ndarray,
    first: np.ndarray,
    kinds: np.ndarray,
    matrices: np.ndarray,
    priors: np.ndarray,
    powers: np.ndarray,
    out: np.ndarray,
) -> None:
    remembered, own, forecast, n_grades = powers[0], powers[1], powers[2], len(priors)
    belief = np.zeros(n_grades)  # after the window before
    expected = np.empty(n_grades)
    for t in range(len(evidence)):
        total = 0.0
        for new in range(n_grades):
            expected[new] = priors[new] if first[t] else 0.0
            for old in range(0 if first[t] else n_grades):
                expected[new] += belief[old] * matrices[kinds[t], old, new]
            total += expected[new]
        # Windows that come closer together than in training each bring less news.
        news, power = remembered * min(strides[t], 1.0), 1.0 if first[t] else own
        mass = 0.0
        for k in range(n_grades):
            belief[k] = expected[k] / total * np.exp(news * evidence[t, k])
            foretold = forecast * np.log(expected[k] / total / priors[k])
            out[t, k] = priors[k] * np.exp(power * evidence[t, k] + foretold)
            mass += out[t, k]
        for k in range(n_grades):
            out[t, k] /= mass
