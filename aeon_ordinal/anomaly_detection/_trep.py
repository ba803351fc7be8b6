"""The T-Rep anomaly detector."""

from typing import Any

import numpy as np
import pandas as pd
from aeon.anomaly_detection.series.base import BaseSeriesAnomalyDetector

from aeon_ordinal._checks import check_count
from aeon_ordinal.transformations import TRepTransformer
from aeon_ordinal.transformations._trep_past import EncodesThePast

_TINY = 1e-8
_FAINT = 1e-3  # the spread allowed to a flat channel, as a share of its level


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
    baseline : int, default=21
        A score is the move's excess over the mean of this many earlier moves, as a
        share of that mean, which suits lone points. With 0 it is the move itself, which
        stays high throughout an anomalous segment.
    encoder : TRepTransformer, optional
        The encoder to copy and train, on crops as long as a window.
    random_state : int, RandomState or None
        The seed, in place of the encoder's own.

    Attributes
    ----------
    encoder_ : TRepTransformer
        The trained encoder.
    context_ : int
        The context in use.

    Examples
    --------
    >>> series = np.sin(np.arange(80) / 3)
    >>> series[60] = 9
    >>> detector = TRepAnomalyDetector(encoder=TRepTransformer(n_iterations=5))
    >>> int(detector.fit_predict(series).argmax())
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
        baseline: int = 21,
        encoder: TRepTransformer | None = None,
        random_state: Any = None,
    ) -> None:
        self.context = context
        self.differences = differences
        self.baseline = baseline
        self.encoder = encoder
        self.random_state = random_state
        super().__init__(axis=1)

    def _fit(self, X: np.ndarray, y: Any) -> None:
        check_count(self.baseline, "baseline", 0)
        self._fit_encoder(X)
        # The encoder ignores a channel that never moved, but any move there is news.
        spreads, levels = self.encoder_._spreads, abs(self.encoder_._means)
        faint = _FAINT * np.where(levels > 0, levels, 1)
        self.encoder_._spreads = np.where(np.isinf(spreads), faint, spreads)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        moves = np.abs(self._encode(X) - self._encode(X, mask_last=True)).sum(axis=1)
        known = ~np.isnan(X).all(axis=0)
        known[: self._differences] = False
        scores = pd.Series(moves[known])
        if self.baseline:
            usual = scores.rolling(self.baseline, min_periods=1).mean().shift()
            scores = ((scores - usual) / (usual + _TINY)).fillna(0)
        out = np.zeros(len(moves))
        out[known] = scores
        return out
