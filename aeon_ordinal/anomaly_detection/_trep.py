"""The T-Rep anomaly detector."""

import numpy as np
import pandas as pd
from aeon.anomaly_detection.series.base import BaseSeriesAnomalyDetector

from aeon_ordinal._params import check_count, draw_seed
from aeon_ordinal._series import as_series, hold_gaps
from aeon_ordinal._typing import Seed
from aeon_ordinal.anomaly_detection._allowance import (
    allowance,
    damaged_pieces,
    fit_allowance,
    unknown_context,
)
from aeon_ordinal.anomaly_detection._both_ways import agree, fill_dips
from aeon_ordinal.anomaly_detection._reference import (
    Reference,
    Steps,
    departures,
    fit_reference,
)
from aeon_ordinal.transformations import TRepTransformer
from aeon_ordinal.transformations._trep_past import (
    MOST_ROWS,
    EncodesThePast,
    difference,
)

_WAYS = slice(None), slice(None, None, -1)  # forwards and backwards
_DIP_WIDTHS = 1, 3, 5, 9, 17
_LEAST_USUAL = 1e-8  # keeps a baseline of zeros from dividing by 0
_FLAT_SPREAD = 1e-3


class TRepAnomalyDetector(EncodesThePast, BaseSeriesAnomalyDetector):
    """Score each point by how far its T-Rep representations are from normal ones.

    A higher score is more anomalous. A normal point scores about 1 or less, and a
    missing one scores 0. Scores are discounted where the series' ends or its gaps leave
    little context to judge by. It needs the ``torch`` extra.

    Parameters
    ----------
    context : int, default=200
        The points that each one sees on either side; at most a quarter of the training
        series.
    differences : int, default=0
        How many times to difference the series first. Use 1 for a trend.
    baseline : int, default=0
        If not 0, a score is the excess over the mean of this many earlier ones, as a
        share of that mean. That follows changing noise, but fades within a segment.
    encoder : TRepTransformer, optional
        The encoder to copy and train, on crops as long as a window. Whatever its
        ``max_bridge``, a gap holds the value or the difference before it.
    random_state : int, RandomState or None
        The seed, in place of the encoder's own.
    subtract_usual : bool, default=True
        Whether to compare representations with those of the training series. If False,
        the score is how far hiding a point moves its representation. The paper's score
        is that of False with ``baseline=21`` and ``causal=True``.
    causal : bool, default=False
        Whether a score may use only the past, as in live monitoring. By default the
        series is read in both directions, which places faults more exactly. It can be
        changed after ``fit``.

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
        causal: bool = False,
    ) -> None:
        self.context = context
        self.differences = differences
        self.baseline = baseline
        self.encoder = encoder
        self.random_state = random_state
        self.subtract_usual = subtract_usual
        self.causal = causal
        super().__init__(axis=1)

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        check_count(self.baseline, "baseline", 0)
        self._holds_levels = False
        # An encoder would ignore a channel that never moved, but any move is news.
        changes = self._fit_encoder(X, _FLAT_SPREAD)[:, -MOST_ROWS:]
        X = X[:, -MOST_ROWS:]
        known = np.flatnonzero(self._known(X))
        if len(known) < 2:
            raise ValueError("The series has too few known points to learn from.")
        self._least_usual, self._dip_widths = _LEAST_USUAL, list(_DIP_WIDTHS)
        self._references, self._allowances = [], []
        rng = np.random.default_rng(draw_seed(self.encoder_.random_state))
        # An outlier's own score must not pass for the effect of a gap.
        X = np.where(abs(self._changes(X) - changes) > 0, np.nan, X)
        for way in _WAYS:
            steps = self._steps(changes, way)
            rows = known[way][min(self.context_, len(known) // 4) :]
            normal = Steps(steps.seen[rows], steps.hidden[rows])
            reference = fit_reference(normal, self.context_ // 8, rng)
            self._references.append(reference)
            intact = departures(reference, steps)
            self._allowances.append(self._fit_allowance(X, reference, intact, way, rng))

    def _fit_allowance(
        self,
        X: np.ndarray,
        reference: Reference,
        intact: np.ndarray,
        way: slice,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Learn how much a start and gaps add to the ``intact`` scores of ``X``."""
        unknown, excess = [], []
        length = 2 * self.context_ + self._differences
        for place, piece in damaged_pieces(X, length, rng):
            known = self._known(piece)
            scores = departures(reference, self._steps(self._changes(piece), way))
            unknown.append(self._unknown(piece, way)[known])
            excess.append((scores - intact[place])[known])
        return fit_allowance(np.vstack(unknown), np.hstack(excess))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        if not self.causal and len(self._references) < 2:
            raise ValueError(
                "This detector was saved by a release that read only forwards. Fit it "
                "again to use causal=False."
            )
        changes, known = self._changes(X), self._known(X)
        n_ways = 1 if self.causal else 2
        scores, allowances = np.zeros((2, n_ways, len(known)))
        for i, way in enumerate(_WAYS[:n_ways]):
            steps = self._steps(changes, way)
            if self.subtract_usual:
                raw = departures(self._references[i], steps)
            else:
                raw = np.abs(steps.moves).sum(axis=1)
            scores[i, known] = self._over_baseline(raw[known][way])[way]
            allowances[i] = allowance(self._unknown(X, way), self._allowances[i])
        if self.causal:
            return scores[0] / allowances[0]
        return known * fill_dips(agree(scores, allowances), self._dip_widths)

    def _over_baseline(self, scores: np.ndarray) -> np.ndarray:
        if not self.baseline:
            return scores
        usual = pd.Series(scores).rolling(self.baseline, min_periods=1).mean().shift()
        return ((scores - usual) / (usual + self._least_usual)).fillna(0).to_numpy()

    def _changes(self, series: np.ndarray) -> np.ndarray:
        """Hold the last change in a gap: a held level would end in a false jump."""
        levels = hold_gaps(series) if self._holds_levels else as_series(series)
        return hold_gaps(difference(levels, self._differences))

    def _steps(self, changes: np.ndarray, way: slice) -> Steps:
        """Encode a series as read in one direction. The rows are in order of time."""
        read = changes[:, way]
        return Steps(self._encode(read)[way], self._encode(read, True)[way])

    def _unknown(self, X: np.ndarray, way: slice) -> np.ndarray:
        return unknown_context(self._missing(X)[:, way], self.context_)[way]

    def _known(self, X: np.ndarray) -> np.ndarray:
        return ~np.isnan(X).all(axis=0) & (np.arange(X.shape[1]) >= self._differences)
