"""A ridge with a Gaussian kernel, by random Fourier features.

Unlike an exact kernel ridge it keeps no training case, and its time is linear in them.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._ridge import Ridge, fit_ridge

_FEWEST_WAVES, _MOST_WAVES, _CASES_PER_WAVE = 256, 1024, 5
_ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """A linear model of the cosines and sines of random sums of some columns."""

    columns: np.ndarray
    means: np.ndarray
    frequencies: np.ndarray  # (wave, column)
    ridge: Ridge

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Return (case, target) scores."""
        gaps = table.take(self.columns, axis=1) - self.means
        return self.ridge.predict(
            _waves(np.einsum("cf,wf->cw", gaps, self.frequencies))
        )

    def attribute(
        self, table: np.ndarray, contrast: np.ndarray, credits: np.ndarray
    ) -> float:
        """Add each column's part of ``scores @ contrast`` to credits; give the rest.

        A wave's change from the mean case is shared as its phase is among the columns.
        """
        gaps = table[:, self.columns].astype(float) - self.means
        halves = gaps @ self.frequencies.T / 2
        on_cos, on_sin = (contrast @ self.ridge.coef).reshape(2, -1)
        secants = np.sinc(halves / np.pi) * (
            on_sin * np.cos(halves) - on_cos * np.sin(halves)
        )
        credits[:, self.columns] += gaps * (secants @ self.frequencies)
        return contrast @ self.ridge.intercept + on_cos.sum()

    def moved(self, columns: np.ndarray) -> Self:
        """The same model, for a table that holds column i at ``columns[i]``."""
        return replace(self, columns=columns[self.columns])


def fit_kernel_ridge(
    table: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    relevance: np.ndarray,
    rng: np.random.Generator,
    is_trial: bool = False,
) -> KernelRidge:
    """Fit one whose squared distance weighs each column by its ``relevance``.

    A trial only scores a fold, so it has half the waves and takes far less time.
    """
    means = table.mean(axis=0)
    gaps = table - means
    # Two typical cases are then a distance of 1 apart.
    scales = np.sqrt(relevance / (relevance @ (gaps**2).mean(axis=0) or 1))
    n_waves = min(len(table) // _CASES_PER_WAVE, _MOST_WAVES)
    n_waves = max(_FEWEST_WAVES, n_waves // 2 if is_trial else n_waves)
    frequencies = rng.standard_normal((n_waves, len(means)), np.float32)
    frequencies *= scales
    waves = _waves(gaps @ frequencies.T)
    ridge = fit_ridge(waves, targets, weights, [], Workers(), [_ALPHA])[0]
    return KernelRidge(np.arange(len(means)), means, frequencies, ridge)


def _waves(phases: np.ndarray) -> np.ndarray:
    waves = np.empty((len(phases), 2, phases.shape[1]), phases.dtype)
    np.cos(phases, out=waves[:, 0])
    np.sin(phases, out=waves[:, 1])
    return waves.reshape(len(phases), -1)
