"""The ordinal shapelet classifier."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import has_fit_parameter

from aeon_ordinal._params import (
    check_classifier,
    draw_seed,
    fit_params,
    workers_of,
)
from aeon_ordinal._typing import ClassWeight, Collection, Cost, Order, Seed, SeriesLike
from aeon_ordinal.classification._attribution import rank_shapelets
from aeon_ordinal.classification._cases import static_values, take_cases
from aeon_ordinal.classification._decisions import BaseGradingClassifier
from aeon_ordinal.classification._grade_explanation import GradeExplanation
from aeon_ordinal.classification._static import StaticFeatures
from aeon_ordinal.classification._usual import fit_usual
from aeon_ordinal.classification._viewing import (
    BaseViewClassifier,
    for_codes,
    scale_blocks,
)
from aeon_ordinal.classification._views import (
    FAMILIES,
    View,
    map_batches,
)
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import case_weights, dense_ranks
from aeon_ordinal.learners._folds import make_folds
from aeon_ordinal.tabular import OrdinalStackingClassifier


class OrdinalShapeletClassifier(BaseViewClassifier, BaseGradingClassifier):
    """Grade series by the shapelets that they contain and the spans of time in them.

    Transformers, called views, turn the series into features. An
    :class:`~aeon_ordinal.tabular.OrdinalStackingClassifier` learns from those.

    Parameters
    ----------
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    cost : {"absolute", "squared", "zero_one"} or matrix, default="absolute"
        What ``predict`` minimises, in expectation. A matrix is indexed
        ``[true, predicted]``, in grade order.
    estimator : scikit-learn classifier, optional
        A head to replace the default, which learns at most 64 grades. It is fitted on
        the ranks of the classes, and on all the views as one scaled table.
    class_weight : dict or "balanced", optional
        Weights of the grades. Probabilities are those of the reweighted data.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    random_state : int, RandomState or None
        The seed, also of ``estimator`` and ``views``.
    verbose : bool, default=False
        Whether to show progress.
    features : sequence of str, default=all of them
        The built-in views: ``"cd_cover"`` and ``"dilated"`` shapelets, ``"spans"``,
        ``"spectrum"``, ``"values"`` and, for several channels, ``"channel_pairs"`` and
        ``"mixed_channels"``.
    views : sequence of aeon collection transformers, optional
        Further views. Each is fitted on the series, with gaps filled, and the ranks.
        One in scikit-learn's ``FrozenEstimator`` is used as it is.
    max_cases : int or None, default=20_000
        About the most cases that the default head learns from. Of more, it takes a
        sample that holds every class. Its probabilities are those of all the cases.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of ``predict_proba`` follow it.
    order_ : ndarray
        The grades, lowest first.
    views_ : list of transformers
        The fitted views: those of ``features``, then those of ``views``.
    head_ : OrdinalStackingClassifier
        The default head, fitted on the ranks and on the views' tables side by side.
    weights_ : Series
        Under the default head, the weight of each learner, by view and kind.
    channel_importances_ : Series
        Under the default head, how much it relies on each channel and static value, by
        name and in the channels' order. They sum to 1.
    estimator_ : classifier
        The fitted copy of ``estimator``, if one was given.

    Examples
    --------
    >>> from aeon.datasets import load_classification
    >>> X, y = load_classification("Covid3Month_disc", "train")
    >>> model = OrdinalShapeletClassifier(random_state=0).fit(X, y)
    >>> model.order_.tolist()
    ['0.0', '1.0', '2.0']
    >>> model.predict_proba(X[:5]).shape
    (5, 3)
    """

    def __init__(
        self,
        order: Order = None,
        cost: Cost = "absolute",
        estimator: BaseEstimator | None = None,
        class_weight: ClassWeight = None,
        n_jobs: int = 1,
        random_state: Seed = None,
        verbose: bool = False,
        features: Sequence[str] = tuple(FAMILIES),
        views: Sequence[View] | None = None,
        max_cases: int | None = 20_000,
    ) -> None:
        self.order = order
        self.cost = cost
        self.estimator = estimator
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.features = features
        self.views = views
        self.max_cases = max_cases
        super().__init__()

    @property
    def weights_(self) -> pd.Series:
        self._check_is_fitted()
        views = [getattr(view, "family", type(view).__name__) for view in self.views_]
        stack, kinds = self.head_.stack_, ("Ridge", "Forest")
        rows = [(at, kind, 0.0) for at in range(len(views)) for kind in kinds]
        for source, learner, weight in zip(
            stack.sources, stack.learners, stack.weights, strict=True
        ):
            kind = type(learner).__name__
            if source < 0:
                rows.append((-1, kind, weight))
            else:
                rows[2 * source + kinds.index(kind)] = source, kind, weight
        table = pd.DataFrame(rows, columns=["view", "learner", "weight"])
        table["view"] = np.array([*views, "screened"])[table["view"]]
        return table.set_index(["view", "learner"])["weight"]

    def explain(self, X: SeriesLike) -> list[GradeExplanation]:
        """Say what moved each case's grade, in which channel, when, and how far."""
        explainer = self._explainer(X)
        self._scale()._require_direction("The sign of an explanation")

        def explain(batch: slice) -> list[GradeExplanation]:
            table = self._table(cases := take_cases(explainer.cases, batch))
            proba = self._adjust(self._proba(table), cases)
            base, credits = self.head_.attribute(table)
            evidence = explainer.evidence(np.r_[batch], table, credits)
            found = self._decide(proba).tolist(), self._by_class(proba), evidence
            return [
                GradeExplanation(
                    prediction=grade, probabilities=chances, base=base,
                    _usual=self._usual, **own,
                )
                for grade, chances, own in zip(*found, strict=True)
            ]  # fmt: skip

        batches = map_batches(explain, self.views_, explainer.cases, workers_of(self))
        return [why for batch in batches for why in batch]

    def rank_shapelets(self) -> pd.DataFrame:
        """List the shapelets by how far they move the scores of training cases.

        A row says where a shapelet came from. Its ``shapelet`` is the number that
        explanations use, and ``importance`` sums to 1.
        """
        return rank_shapelets(self._described()[0], self._importances())

    def _class_weights(self, y: np.ndarray) -> np.ndarray:
        return case_weights(self.class_weight, self._scale().ranks, y)

    def _fit_cases(
        self,
        X: Collection,
        y: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
    ) -> None:
        ranks = dense_ranks(OrdinalScale(self.order_), y)
        seed = draw_seed(self.random_state)
        self.views_ = self._make_views(len(X[0]), seed)
        if not static_values(X).empty:
            self.views_.append(StaticFeatures())
        blocks = self._fit_views(X, [ranks] * len(self.views_))
        if self.estimator is None:
            self._usual = fit_usual(X, ranks == 0)
            folds = make_folds(self._sketch(X), ranks, groups)
            self.head_ = OrdinalStackingClassifier(
                range(self.n_classes_), n_jobs=self.n_jobs, random_state=seed,
                verbose=self.verbose,
            )  # fmt: skip
            held_out = self.head_.fit_blocks(blocks, ranks, folds, weights)
            self._fit_decisions(held_out, folds.honest, y, groups)
            return
        self._fit_decisions(None, None, y, groups)
        head = self._make_head(ranks, weights, seed)
        self._scaling, table = scale_blocks(blocks, len(y), seed)
        given = weights if self.class_weight else None
        extra = fit_params(head, groups=groups, sample_weight=given)
        self.estimator_ = head.fit(table.astype(float), ranks, **extra)

    def _predict_proba(self, X: Collection) -> np.ndarray:
        def predict(batch: slice) -> np.ndarray:
            cases = take_cases(X, batch)
            return self._adjust(self._proba(self._table(cases)), cases)

        parts = (
            [*self.views_, self.estimator_]
            if hasattr(self, "estimator_")
            else self.views_
        )
        return np.vstack(map_batches(predict, parts, X, workers_of(self)))

    def _proba(self, table: np.ndarray) -> np.ndarray:
        if hasattr(self, "head_"):
            rising = self.head_._rising(self.head_.stack_.predict(table))
        else:
            table = self._scaling.transform(table).astype(float)
            if hasattr(self.estimator_, "predict_proba"):
                rising = self.estimator_.predict_proba(table)
            else:
                rising = np.eye(self.n_classes_)[self.estimator_.predict(table)]
        return rising[:, self._places()]

    def _importances(self) -> np.ndarray:
        return self.head_.feature_importances_

    def _read_columns(self) -> np.ndarray:
        return self.head_.stack_.scaling.columns

    def _make_head(
        self, ranks: np.ndarray, weights: np.ndarray, seed: int
    ) -> BaseEstimator:
        check_classifier(self.estimator)
        head: BaseEstimator = for_codes(
            self.estimator, None if self.random_state is None else seed
        )
        if self.class_weight is None or has_fit_parameter(head, "sample_weight"):
            return head
        if "class_weight" not in head.get_params():
            raise ValueError(
                "class_weight needs an estimator that takes sample_weight or "
                f"class_weight, and {type(head).__name__} takes neither."
            )
        by_rank = dict(zip(ranks.tolist(), weights.tolist(), strict=True))
        return head.set_params(class_weight=by_rank)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict]:
        from sklearn.svm import SVC

        return [{}, {"estimator": SVC(), "features": ("cd_cover",)}]
