"""A tree's probabilities, drawn towards the priors as far as held-out cases ask.

A node's class counts are smoothed towards its parent's probabilities, so that a node
with fewer cases than ``strength`` mostly follows its parent. The result is mixed with
the priors, and keeps a share ``trust``. Neither is fixed: the answer is
the posterior mean over a grid of both, given the cases that cross-validation held out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr, softmax

_STRENGTHS = 2.0 ** np.arange(-3, 8)
_TRUSTS = np.linspace(0, 1, 21)
# Before any evidence, one tree in four has learned nothing, and the rest lean to trust.
_TRUST_PRIOR = np.where(_TRUSTS, _TRUSTS**6 / (_TRUSTS**6).sum(), 1 / 3)
_LOG_PRIOR = np.log(np.outer(1 / _STRENGTHS, _TRUST_PRIOR))
_LEAST_PULL = 0.125  # cases like its parent that even a large node counts
_LEAST_EVIDENCE = 2.0  # in nats, for a split that changes no likeliest class


class HeldOut(NamedTuple):
    """A tree's nodes, and the leaves reached by cases that it never saw."""

    nodes: dict[str, np.ndarray]
    cases: np.ndarray
    leaves: np.ndarray


def calibrated_proba(
    nodes: dict[str, np.ndarray],
    trials: Sequence[HeldOut],
    labels: np.ndarray,
    weights: np.ndarray,
    units: np.ndarray | None,
) -> np.ndarray:
    """Return (node, class) probabilities. Cases of one unit may err together."""
    weights = weights / weights[labels].mean()
    priors = nodes["counts"][0] * weights / len(labels)
    ratios = np.ones((len(_STRENGTHS), len(labels)))
    for trial in trials:
        own = labels[trial.cases]
        proba = _smoothed(trial.nodes, weights, priors)
        ratios[:, trial.cases] = proba[:, trial.leaves, own] / priors[own]
    mixed = 1 - _TRUSTS[:, None] + _TRUSTS[:, None] * ratios[:, None]
    gains = np.log(mixed.clip(1e-300)) * weights[labels]  # (strength, trust, case)
    evidence = gains.sum(axis=2)
    if units is not None:
        evidence /= _design_effect(gains[len(gains) // 2, len(_TRUSTS) // 2], units)
    kept = softmax(_LOG_PRIOR + evidence) @ _TRUSTS
    # So few cases cannot tell a trust of half its standard error from none. Keeping
    # that much lets leaves decide between classes that are about equally common.
    least = 0.5 / np.sqrt(len(labels) * max(1, len(priors) - 1))
    kept[0] += max(0, least - kept.sum())
    moves = _smoothed(nodes, weights, priors) - priors
    return priors + (kept[:, None, None] * moves).sum(axis=0)


def _smoothed(
    nodes: dict[str, np.ndarray], weights: np.ndarray, priors: np.ndarray
) -> np.ndarray:
    """Return (strength, node, class) probabilities."""
    counts, strengths = nodes["counts"] * weights, _STRENGTHS[:, None]
    proba = np.tile(priors, (len(strengths), len(counts), 1))
    for parent in np.flatnonzero(nodes["left"] >= 0):
        for node in nodes["left"][parent], nodes["right"][parent]:
            size = counts[node].sum()
            pull = _LEAST_PULL + strengths**2 / size
            proba[:, node] = (counts[node] + pull * proba[:, parent]) / (size + pull)
    return proba


def _design_effect(scores: np.ndarray, units: np.ndarray) -> float:
    """How many of these cases are worth one independent case."""
    deviations = scores - scores.mean()
    together = (np.bincount(units, deviations) ** 2).sum()
    return max(1.0, together / (deviations @ deviations or 1))


def merge_alike(
    nodes: dict[str, np.ndarray], proba: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Undo splits whose leaves agree on the likeliest class, and nearly on its odds.

    Return a mask of the splits that stay, and the probabilities of the merged leaves.
    """
    kept, proba = np.zeros(len(proba), bool), proba.copy()
    for parent in np.flatnonzero(nodes["left"] >= 0)[::-1]:
        pair = [nodes["left"][parent], nodes["right"][parent]]
        sizes = nodes["counts"][pair].sum(axis=1)
        merged = sizes @ proba[pair] / sizes.sum()
        evidence = sizes @ rel_entr(proba[pair], merged).sum(axis=1)
        differ = np.ptp(proba[pair].argmax(axis=1)) > 0
        kept[parent] = kept[pair].any() or differ or evidence >= _LEAST_EVIDENCE
        if parent and not kept[parent]:  # the root keeps the priors
            proba[parent] = merged
    return kept, proba
