"""The ordinal stacking classifier."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from aeon_ordinal._params import draw_seed, workers_of
from aeon_ordinal._series import LARGEST
from aeon_ordinal._table import check_groups, check_table
from aeon_ordinal._typing import ClassWeight, Cost, Labels, Order, Seed, TableLike
from aeon_ordinal._workers import one_blas_thread
from aeon_ordinal.learners import Scaling
from aeon_ordinal.learners._blend import above, blend, fit_blend
from aeon_ordinal.learners._blocks import (
    Block,
    Learner,
    fit_learners,
    nested_scores,
    scale_block,
)
from aeon_ordinal.learners._calibration import calibrate_grades, ordinal_terms
from aeon_ordinal.learners._folds import Folds, make_folds
from aeon_ordinal.learners._screening import Shortlist, fit_screened
from aeon_ordinal.tabular._base import BaseOrdinalHead

_RANKED_ON = 64  # training cases over which attributions are averaged


class OrdinalStackingClassifier(BaseOrdinalHead):
    """Blend ridges and forests that learn "above grade k", and calibrate the blend.

    Each block of columns feeds a ridge and a forest. The columns that those forests
    find best then feed two more forests and a kernel ridge. Out-of-fold scores decide
    the learners' weights, and calibrate the probabilities. Columns need no scaling, and
    NaN is read as a column's median. It learns at most 64 grades.

    Parameters
    ----------
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    cost : {"absolute", "squared", "zero_one"} or matrix, default="absolute"
        What ``predict`` minimises, in expectation. A matrix is indexed
        ``[true, predicted]``, in grade order.
    class_weight : dict or "balanced", optional
        Weights of the grades. Probabilities are those of the reweighted data.
    blocks : list of slices or of lists of int, optional
        The columns of each kind of feature. By default all columns are one block.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    random_state : int, RandomState or None
        The seed.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of ``predict_proba`` follow it.
    order_ : ndarray
        The grades, lowest first.
    scaling_ : Scaling
        Picks and scales the columns that the learners read.
    learners_ : list
        The learners, each with the ``columns`` of the scaled table that it reads.
    weights_ : ndarray
        The weight of each learner in the blend. They sum to 1.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's mean absolute attribution on training cases, scaled to sum to 1.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from aeon_ordinal.datasets import make_graded_series
    >>> from aeon_ordinal.transformations import SpanFeatures
    >>> X, y = make_graded_series(kind="slope", random_state=0)
    >>> model = make_pipeline(SpanFeatures(), OrdinalStackingClassifier(random_state=0))
    >>> model.fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.8
    True
    """

    _most_grades = 64

    def __init__(
        self,
        order: Order = None,
        cost: Cost = "absolute",
        class_weight: ClassWeight = None,
        blocks: Sequence[slice | Sequence[int]] | None = None,
        n_jobs: int = 1,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.order = order
        self.cost = cost
        self.class_weight = class_weight
        self.blocks = blocks
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: TableLike,
        y: Labels,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from a (case, feature) table and its labels.

        Cases with the same value in ``groups`` are held out together; without groups,
        stretches of rows are. A case whose ``sample_weight`` is 0 is ignored.
        """
        table, groups = self._read_training(X, y, groups, sample_weight)
        kept, ranks, weights = self._fit_labels(y, len(table), sample_weight)
        groups = check_groups(groups, len(table))
        folds = make_folds(table[kept], ranks, None if groups is None else groups[kept])

        def block(own: np.ndarray) -> Block:
            return Block(own, lambda drawn: table.take(own[drawn], axis=1)[kept])

        self._fit(map(block, self._block_columns()), ranks, weights, folds)
        return self

    def fit_blocks(
        self,
        blocks: Iterable[Block],
        y: Labels,
        folds: Folds,
        sample_weight: np.ndarray | None = None,
    ) -> np.ndarray:
        """Learn from blocks that are computed in turn, on folds that are given.

        Only one block is in memory at a time. The weights must be positive.
        Predicting then takes the blocks side by side. It returns the out-of-fold
        probabilities, lowest grade first.
        """
        _, ranks, weights = self._fit_labels(y, len(folds.numbers), sample_weight)
        self.n_features_in_ = 0
        return self._fit(blocks, ranks, weights, folds)

    def attribute(self, X: TableLike) -> tuple[float, np.ndarray]:
        """Split each case's score into a base and a credit for each column of ``X``.

        The score is the sum of the blend's "above grade k" scores before calibration,
        so it estimates the rank among ``classes_``.
        """
        table = self._scaled(X)
        self._scale()._require_direction("The sign of a credit")
        return self._attribute(table)

    def _fit(
        self,
        blocks: Iterable[Block],
        ranks: np.ndarray,
        weights: np.ndarray,
        folds: Folds,
    ) -> np.ndarray:
        rng = np.random.default_rng(draw_seed(self.random_state))
        task = ranks, weights, folds.tests, rng, workers_of(self)
        self.learners_: list[Learner] = []
        scalings: list[Scaling] = []
        held_out, samples, shortlist = [], [], None
        sampled = rng.permutation(len(ranks))[:_RANKED_ON]
        with one_blas_thread():
            for block in blocks:
                scaling, table = scale_block(block, len(ranks), rng)
                learners, scores, gains = fit_learners(table, *task, bool(block.refit))
                places = sum(len(s.columns) for s in scalings) + np.arange(
                    table.shape[1]
                )
                if block.refit:  # it has seen every label, so it cannot be screened
                    scores = nested_scores(block.refit, *task)
                else:
                    best = Shortlist(places, table, gains).best()
                    shortlist = best if shortlist is None else shortlist.join(best)
                self.learners_ += [learner.moved(places) for learner in learners]
                self.n_features_in_ = max(self.n_features_in_, block.columns.max() + 1)
                scalings.append(scaling)
                held_out.append(scores)
                samples.append(table[sampled])
                del table
            if shortlist is not None:
                learners, scores = fit_screened(shortlist, *task)
                self.learners_ += learners
                held_out.append(scores)
        scores = np.concatenate(held_out)
        self.scaling_ = Scaling.join(scalings)
        self.weights_ = fit_blend(scores, above(ranks), weights)
        blended = blend(scores, self.weights_)
        self._calibration = calibrate_grades(
            blended, ranks, weights, folds, scores.mean(axis=0)
        )
        moves = np.abs(self._attribute(np.hstack(samples))[1]).sum(axis=0)
        self.feature_importances_ = moves / (moves.sum() or 1)
        return self._calibration.probabilities(ordinal_terms(blended))

    def _attribute(self, table: np.ndarray) -> tuple[float, np.ndarray]:
        credits = np.zeros(table.shape)
        base = sum(
            learner.attribute(table, weight, credits)
            for learner, weight in zip(self.learners_, self.weights_, strict=True)
        )
        columns, width = self.scaling_.columns, self.n_features_in_
        return base, np.stack([np.bincount(columns, row, width) for row in credits])

    def _scores(self, X: TableLike) -> np.ndarray:
        table = self._scaled(X)
        scores = [learner.predict(table) for learner in self.learners_]
        return blend(np.stack(scores), self.weights_)

    def _scaled(self, X: TableLike) -> np.ndarray:
        check_is_fitted(self)
        return self.scaling_.transform(self._table(X, fitting=False))

    def _table(self, X: TableLike, fitting: bool) -> np.ndarray:
        return check_table(self, X, fitting, LARGEST, allow_nan=True)

    def _block_columns(self) -> list[np.ndarray]:
        every = np.arange(self.n_features_in_)
        try:
            blocks = [slice(None)] if self.blocks is None else self.blocks
            found = [every[b if isinstance(b, slice) else list(b)] for b in blocks]
        except IndexError, TypeError:
            found = []
        if not found or not all(map(len, found)):
            raise ValueError(
                f"blocks must list slices or lists of the {len(every)} columns, none "
                f"of them empty; got {self.blocks!r}."
            )
        return found

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
