"""The T-Rep anomaly detector."""

import numpy as np
import pandas as pd
from aeon.anomaly_detection.series.base import BaseSeriesAnomalyDetector

from aeon_ordinal._params import check_count
from aeon_ordinal._typing import Seed
from aeon_ordinal.transformations import TRepTransformer
from aeon_ordinal.transformations._trep_past import (
    MOST_ROWS,
    EncodesThePast,
    fit_forward,
)

_LEAST_USUAL = 1e-8  # keeps a baseline of zeros from dividing by 0
_FLAT_SPREAD = 1e-3


class TRepAnomalyDetector(EncodesThePast, BaseSeriesAnomalyDetector):
    """Score each point by how far hiding it moves its T-Rep representation.

    A score uses only the past, and a higher one is more anomalous. A missing point
    scores 0. It needs the ``torch`` extra.

    Parameters
    ----------
    context : int, default=200
        The earlier points that each one sees; at most a quarter of the training series.
    differences : int, default=0
        How many times to difference the series first. Use 1 for a trend.
    baseline : int, default=0
        If not 0, a score is the excess over the mean of this many earlier ones, as a
        share of that mean. That follows changing noise, but fades within a segment.
    encoder : TRepTransformer, optional
        The encoder to copy and train, on crops as long as a window.
    random_state : int, RandomState or None
        The seed, in place of the encoder's own.
    subtract_usual : bool, default=True
        Whether to count only the part of a move that its context does not foretell, by
        a ridge fitted on the training series. The paper's score is that of False with
        ``baseline=21``.

    Attributes
    ----------
    encoder_ : TRepTransformer
        The trained encoder.
    context_ : int
        The context in use.

    Examples
    --------
    >>> series = np.sin(np.arange(80) / 3)
    >>> encoder = TRepTransformer(n_iterations=5, random_state=0)
    >>> detector = TRepAnomalyDetector(encoder=encoder).fit(series)
    >>> series[60] += 1
    >>> int(detector.predict(series).argmax())
    60
    """

    _tags = {
        "anomaly_output_type": "anomaly_scores",
        "capability:multivariate": True,
        "fit_is_empty": False,
        "learning_type:semi_supervised": True,
        "learning_type:unsupervised": True,
    }

    def __init__(
        self,
        context: int = 200,
        differences: int = 0,
        baseline: int = 0,
        encoder: TRepTransformer | None = None,
        random_state: Seed = None,
        subtract_usual: bool = True,
    ) -> None:
        self.context = context
        self.differences = differences
        self.baseline = baseline
        self.encoder = encoder
        self.random_state = random_state
        self.subtract_usual = subtract_usual
        super().__init__(axis=1)

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        check_count(self.baseline, "baseline", 0)
        # An encoder would ignore a channel that never moved, but any move is news.
        changes = self._fit_encoder(X, _FLAT_SPREAD)
        self._least_usual = _LEAST_USUAL
        hidden, moves = self._moves(changes, max(0, X.shape[1] - MOST_ROWS))
        known = self._known(X)[-len(moves) :]
        if known.sum() < 2:
            raise ValueError("The series has too few known points to learn from.")
        ridge = fit_forward(hidden[known], moves[known])
        self._coef = ridge.coef_.reshape(moves.shape[1], -1)
        self._intercept = ridge.intercept_

    def _predict(self, X: np.ndarray) -> np.ndarray:
        (hidden, moves), known = self._moves(self._changes(X)), self._known(X)
        if self.subtract_usual:
            moves -= hidden @ self._coef.T + self._intercept
        scores = pd.Series(np.abs(moves[known]).sum(axis=1))
        if self.baseline:
            usual = scores.rolling(self.baseline, min_periods=1).mean().shift()
            scores = ((scores - usual) / (usual + self._least_usual)).fillna(0)
        out = np.zeros(len(moves))
        out[known] = scores
        return out

    def _moves(
        self, changes: np.ndarray, first: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each point's representation when it is hidden, and what showing it adds."""
        hidden = self._encode(changes, True, first)
        return hidden, self._encode(changes, False, first) - hidden

    def _known(self, X: np.ndarray) -> np.ndarray:
        return ~np.isnan(X).all(axis=0) & (np.arange(X.shape[1]) >= self._differences)
