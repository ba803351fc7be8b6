"""The ordinal shapelet classifier."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import has_fit_parameter

from aeon_ordinal._features.views import (
    FAMILIES,
    View,
    fit_view,
    map_cases,
    tabulate,
    tabulate_all,
)
from aeon_ordinal._learners.blend import Pair, blend, fit_pair, fit_shares, score_pair
from aeon_ordinal._learners.calibration import fit_calibration, probabilities
from aeon_ordinal._packed import Packed
from aeon_ordinal._params import (
    check_choice,
    check_classifier,
    clone_seeded,
    draw_seed,
    params_named,
    workers_of,
)
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._series import clean, pack
from aeon_ordinal._typing import Collection
from aeon_ordinal._workers import one_blas_thread
from aeon_ordinal.classification._attribution import (
    Part,
    attribute,
    label_parts,
    rank_shapelets,
)
from aeon_ordinal.classification._base import BaseOrdinalClassifier
from aeon_ordinal.classification._grade_explanation import GradeExplanation
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import case_weights, dense_ranks


class OrdinalShapeletClassifier(BaseOrdinalClassifier):
    """Grade series by the shapelets that they contain and the spans of time in them.

    Each view of the data feeds an ordinal ridge and a forest of ordinal trees. Their
    held-out scores decide how they are blended, and calibrate the probabilities.

    Parameters
    ----------
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    cost : {"absolute", "squared", "zero_one"} or matrix, default="absolute"
        What ``predict`` minimises, in expectation. A matrix is indexed
        ``[true, predicted]``, in grade order.
    estimator : scikit-learn classifier, optional
        A head to replace the default. It is fitted on the ranks of the classes, and
        on all the views as one scaled table.
    class_weight : dict or "balanced", optional
        Weights of the grades. Probabilities are those of the reweighted data.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    random_state : int, RandomState or None
        The seed, also of ``estimator`` and ``views``.
    verbose : bool, default=False
        Whether to show progress.
    features : sequence of {"cd_cover", "dilated", "spans"}, default=all three
        The built-in views: shapelets chosen by CD-Cover, short dilated shapelets
        drawn at random, and statistics of spans of time.
    views : sequence of aeon collection transformers, optional
        Further views. Each is fitted on the series, with gaps filled, and the ranks.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of ``predict_proba`` follow it.
    order_ : ndarray
        The grades, lowest first.
    shares_ : ndarray of shape (n_views, 2)
        Under the default head, the weights of each view's ridge and forest.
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

    _tags = {"algorithm_type": "shapelet", "capability:multithreading": True}

    def __init__(
        self,
        order: Any = None,
        cost: str | ArrayLike = "absolute",
        estimator: Any = None,
        class_weight: dict | str | None = None,
        n_jobs: int = 1,
        random_state: Any = None,
        verbose: bool = False,
        features: Sequence[str] = FAMILIES,
        views: Sequence[Any] | None = None,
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
        super().__init__()

    def explain(self, X: Any) -> list[GradeExplanation]:
        """Say which shapelets and spans moved each case's grade, and how far."""
        parts = self._parts()
        cases = clean(self, X)
        proba, series = self._predict_proba(cases), pack(cases)
        base, tables = attribute(parts, series, workers_of(self))
        grades = self._decide(proba).tolist()
        return [
            GradeExplanation(np.array(case), grade, chances, base, table)
            for case, grade, chances, table in zip(
                cases, grades, self._by_class(proba), tables, strict=True
            )
        ]

    def rank_shapelets(self) -> pd.DataFrame:
        """List the shapelets by how far they move the scores of training cases.

        A row says where a shapelet came from. Its ``shapelet`` is the number that
        explanations use, and ``importance`` sums to 1.
        """
        return rank_shapelets(self._parts())

    def _fit(self, X: Collection, y: np.ndarray) -> None:
        scale = OrdinalScale(self.order_)
        ranks = dense_ranks(scale, y)
        weights = case_weights(self.class_weight, scale, y)
        seed = draw_seed(self.random_state)
        head = self._make_head(ranks, weights, seed)
        self._views: list[View] = []
        with one_blas_thread():
            tables = self._fit_views(pack(X), ranks, seed)
            if head is None:
                self._fit_blend(tables, ranks, weights, seed)
                return
            table = np.hstack(list(tables), dtype=float)
        weighted = self.class_weight and has_fit_parameter(head, "sample_weight")
        extra = {"sample_weight": weights} if weighted else {}
        self.estimator_ = head.fit(table, ranks, **extra)

    def _fit_views(
        self, X: Packed, ranks: np.ndarray, seed: int
    ) -> Iterator[np.ndarray]:
        """Yield each view's table in turn, so that only one need be in memory."""
        for number, source in enumerate(self._sources(seed)):
            rng = np.random.default_rng([seed, number])
            view, table = fit_view(source, X, ranks, rng, workers_of(self))
            self._views.append(view)
            yield table
            del table

    def _fit_blend(
        self,
        tables: Iterator[np.ndarray],
        ranks: np.ndarray,
        weights: np.ndarray,
        seed: int,
    ) -> None:
        rng = np.random.default_rng(seed)
        learn = partial(fit_pair, ranks=ranks, weights=weights, rng=rng)
        fitted = map(partial(learn, workers=workers_of(self)), tables)
        pairs, scores = zip(*fitted, strict=True)
        held_out = np.concatenate(scores)
        shares = fit_shares(held_out, ranks, weights)
        self._pairs, self.shares_ = list(pairs), shares.reshape(-1, 2)
        self._calibration = fit_calibration(blend(held_out, shares), ranks, weights)

    def _predict_proba(self, X: Collection) -> np.ndarray:
        series = pack(X)
        if not hasattr(self, "estimator_"):
            scores = map(
                partial(self._scores, X=series), self._views, self._pairs, strict=True
            )
            blended = blend(np.concatenate(list(scores)), self.shares_.ravel())
            rising = probabilities(blended, self._calibration)
        else:
            tables = [tabulate_all(v, series, workers_of(self)) for v in self._views]
            table = np.hstack(tables, dtype=float)
            if hasattr(self.estimator_, "predict_proba"):
                rising = self.estimator_.predict_proba(table)
            else:
                rising = np.eye(self.n_classes_)[self.estimator_.predict(table)]
        return rising[:, dense_ranks(OrdinalScale(self.order_), self.classes_)]

    def _scores(self, view: View, pair: Pair, X: Packed) -> np.ndarray:
        def score(cases: np.ndarray) -> np.ndarray:
            return score_pair(pair, tabulate(view, X.take(cases)))

        return np.concatenate(map_cases(score, view, X, workers_of(self)), axis=1)

    def _parts(self) -> list[Part]:
        self._check_is_fitted()
        if hasattr(self, "estimator_"):
            raise ValueError(
                "Only the default head splits its score among shapelets and spans. "
                "Fit with estimator=None to get explanations."
            )
        n_channels = self.metadata_["n_channels"]
        return label_parts(self._views, self._pairs, self.shares_, n_channels)

    def _sources(self, seed: int) -> list:
        families = [] if self.features is None else np.ravel(self.features).tolist()
        for family in families:
            check_choice(family, "Each of features", FAMILIES)
        views = [] if self.views is None else self.views
        if not isinstance(views, list | tuple) or not all(
            hasattr(view, "transform") for view in views
        ):
            raise TypeError(
                f"views must be a list of aeon transformers; got {views!r}."
            )
        if not len(families) + len(views):
            raise ValueError("features and views are both empty. Give at least one.")
        return [*families, *(_for_ranks(view, seed) for view in views)]

    def _make_head(self, ranks: np.ndarray, weights: np.ndarray, seed: int) -> Any:
        if self.estimator is None:
            return None
        check_classifier(self.estimator)
        head = _for_ranks(self.estimator, None if self.random_state is None else seed)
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


def _for_ranks(estimator: Any, seed: int | None) -> Any:
    """Copy an estimator that will see ranks, to which no order of labels applies."""
    copy = clone_seeded(estimator, seed)
    owners = {"": copy} | copy.get_params()
    orders = [
        name
        for name in params_named(copy, "order")
        if isinstance(owners[name.rpartition("__")[0]], CarriesFormat)
    ]
    return copy.set_params(**dict.fromkeys(orders))
