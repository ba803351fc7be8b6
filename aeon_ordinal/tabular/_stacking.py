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
from aeon_ordinal.learners._blend import blend, fit_blend
from aeon_ordinal.learners._blocks import Block
from aeon_ordinal.learners._calibration import calibrate_grades
from aeon_ordinal.learners._folds import Folds, make_folds
from aeon_ordinal.learners._stack import fit_stack
from aeon_ordinal.learners._task import Task
from aeon_ordinal.tabular._base import BaseOrdinalHead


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
    stack_ : Stack
        The ``learners``, their ``weights`` in the blend, and the ``scaling`` that picks
        and scales the columns that they read.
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

        Only a few blocks are in memory at a time. The weights must be positive.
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
        check_is_fitted(self)
        table = self.stack_.scaling.transform(self._table(X, fitting=False))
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
        task = Task.of_grades(ranks, weights, folds.tests)
        stack, scores, sample = fit_stack(blocks, task, rng, workers_of(self))
        self.stack_ = stack.weighted(mix := fit_blend(scores, task.targets, weights))
        self.n_features_in_ = max(self.n_features_in_, self.stack_.width)
        blended = blend(scores, mix)
        self._calibration = calibrate_grades(
            blended, ranks, weights, folds, scores.mean(axis=0)
        )
        moves = np.abs(self._attribute(sample)[1]).sum(axis=0)
        self.feature_importances_ = moves / (moves.sum() or 1)
        return self._rising(blended)

    def _attribute(self, scaled: np.ndarray) -> tuple[float, np.ndarray]:
        base, credits = self.stack_.attribute(scaled, np.ones(len(self.classes_) - 1))
        unread = self.n_features_in_ - self.stack_.width
        return base, np.pad(credits, ((0, 0), (0, unread))) if unread else credits

    def _scores(self, X: TableLike) -> np.ndarray:
        check_is_fitted(self)
        return self.stack_.predict(self._table(X, fitting=False))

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
