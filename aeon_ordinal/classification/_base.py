"""What every classifier of series does with its labels."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Self, TypedDict, Unpack

import numpy as np
from aeon.classification import BaseClassifier
from numpy.typing import ArrayLike

from aeon_ordinal._features.spans import sketch
from aeon_ordinal._frames import check_case_order
from aeon_ordinal._labelled import groups_of, is_labelled
from aeon_ordinal._recoding import check_codes
from aeon_ordinal._series import CleansSeries, pack
from aeon_ordinal._table import check_groups
from aeon_ordinal._typing import Collection, Cost, Labels, Order, SeriesLike
from aeon_ordinal.classification._cases import take_all, take_cases
from aeon_ordinal.datasets import with_metadata
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._scale import are_two_words, declared_order
from aeon_ordinal.labels._targets import check_grades, check_nominal
from aeon_ordinal.learners._folds import make_folds
from aeon_ordinal.metrics._accuracy import score_accuracy


class _Validation(TypedDict, total=False):
    cv_size: int
    groups: ArrayLike | None


class BaseDecidingClassifier(CleansSeries, BaseClassifier):
    """Predicts by deciding on probabilities, and never recodes its labels."""

    def score(
        self,
        X: SeriesLike,
        y: Labels,
        metric: str | Callable = "accuracy",
        *args: object,
        sample_weight: ArrayLike | None = None,
        **kwargs: object,
    ) -> float:
        """As aeon's ``score``. Accuracy also takes weights, and any kind of grade."""
        if metric == "accuracy" and not (args or kwargs):
            return score_accuracy(self, X, y, sample_weight)
        if sample_weight is not None:
            raise ValueError("sample_weight weighs only accuracy here. Use get_scorer.")
        check_case_order(X, y)
        return super().score(X, y, metric, *args, **kwargs)

    def _predict(self, X: Collection) -> np.ndarray:
        return self._decide(self._predict_proba(X))

    def _fit_predict(
        self, X: Collection, y: np.ndarray, **kwargs: Unpack[_Validation]
    ) -> np.ndarray:
        return self._decide(self._fit_predict_proba(X, y, **kwargs))

    def _fit_predict_proba(
        self, X: Collection, y: np.ndarray, **kwargs: Unpack[_Validation]
    ) -> np.ndarray:
        with self._training():
            X = take_all(X)
            proba = self._cross_validate(X, y, **kwargs)
            self._fit_groups(X, y, self._case_groups)
        return proba

    def _cross_validate(
        self, X: Collection, y: np.ndarray, **kwargs: Unpack[_Validation]
    ) -> np.ndarray:
        """Cross-validate on the labels themselves; aeon's way recodes them."""
        if unknown := set(kwargs) - {"cv_size", "groups"}:
            raise TypeError(f"fit_predict takes cv_size and groups; got {unknown}.")
        n_folds = self._get_folds(kwargs)
        if n_folds < 2:
            raise ValueError(f"cv_size must be at least 2; got {n_folds}.")
        if kwargs.get("groups") is not None:
            self._case_groups = check_groups(kwargs["groups"], len(y))
        groups = self._case_groups
        folds = make_folds(self._sketch(X), self._strata(y), groups, n_folds, False)
        if not folds.tests:
            raise ValueError("All cases are of one group, so none can be held out.")

        def take(cases: np.ndarray) -> SeriesLike:
            source = self._source
            return (
                source.isel(case=cases) if is_labelled(source) else take_cases(X, cases)
            )

        proba = np.zeros((len(y), self.n_classes_))
        for test in folds.tests:
            if len(left := np.unique(y[~test])) == 1:
                proba[test, np.searchsorted(self.classes_, left[0])] = 1
                continue
            train = take(~test)
            if groups is not None:
                train = with_metadata(train, groups=groups[~test])
            model = self._clone_for_fold().fit(train, y[~test])
            columns = np.searchsorted(self.classes_, model.classes_)
            proba[np.ix_(test, columns)] = model.predict_proba(take(test))
        return proba

    def _fit_setup(self, X: SeriesLike, y: Labels) -> tuple[Collection, np.ndarray]:
        cleaned = super()._fit_setup(X, y)
        self._source, self._case_groups = X, groups_of(X)
        return cleaned

    def _fit(self, X: Collection, y: np.ndarray) -> None:
        with self._training():
            self._fit_groups(X, y, self._case_groups)

    @contextmanager
    def _training(self) -> Iterator[None]:
        """Forget the training cases at the end, even if the fit fails."""
        try:
            yield
        finally:
            del self._source, self._case_groups

    def _sketch(self, X: Collection) -> np.ndarray:
        """A table that shows how alike the cases are."""
        return sketch(pack(X))

    @abstractmethod
    def _fit_groups(
        self, X: Collection, y: np.ndarray, groups: np.ndarray | None
    ) -> None:
        """Fit, keeping the cases of a group together wherever any are held out."""

    @abstractmethod
    def _decide(self, proba: np.ndarray) -> np.ndarray:
        """Pick a label for each row of probabilities."""

    @abstractmethod
    def _strata(self, y: np.ndarray) -> np.ndarray:
        """Number the labels, in the order in which to deal them to folds."""

    @abstractmethod
    def _clone_for_fold(self) -> Self:
        """Return an unfitted copy that knows the structure of all the labels."""


class BaseOrdinalClassifier(BaseDecidingClassifier):
    """Finds ``order_``, and decides by ``cost``. A subclass supplies probabilities."""

    order: Order
    cost: Cost | None
    _needs_order = True  # else classes are nominal, unless the user gives an order

    def _check_y(
        self, y: Labels, n_cases: int, update_classes: bool = True
    ) -> np.ndarray:
        if not update_classes:  # from score
            return np.asarray(y)
        check_codes(self.metadata_, y, self.order)
        # Only here is a Categorical's order still to be seen.
        if self._needs_order or self.order is not None or declared_order(y) is not None:
            scale, labels = check_grades(y, self.order, n_cases)
            self.order_, self._is_guessed = scale.grades, scale.is_guessed
        else:
            labels = check_nominal(y, n_cases)
            self._is_guessed = are_two_words(np.unique(labels).tolist())
        self.classes_ = np.unique(labels)
        self.n_classes_ = len(self.classes_)
        self._scale().cost_matrix(self._cost())
        return labels

    def _scale(self) -> OrdinalScale:
        """The grades, or the nominal classes as they are sorted."""
        grades = getattr(self, "order_", self.classes_)
        return OrdinalScale._fitted(grades, self._is_guessed)

    def _cost(self) -> Cost:
        if self.cost is None:
            return "absolute" if hasattr(self, "order_") else "zero_one"
        if isinstance(self.cost, str) and self.cost in ("absolute", "squared"):
            self._require_order(f"cost={self.cost!r}")
        return self.cost

    def _require_order(self, setting: str) -> None:
        if not hasattr(self, "order_") and self.n_classes_ > 2:
            raise ValueError(
                f"{setting} needs grades, but {self.classes_.tolist()[:12]} are "
                "nominal classes. List them from lowest to highest in order=, or pass "
                "y as an ordered pandas Categorical."
            )

    def _decide(self, proba: np.ndarray) -> np.ndarray:
        return self._scale().decide(proba, self.classes_, self._cost())

    def _by_class(self, proba: np.ndarray) -> list[dict[Hashable, float]]:
        """Label each row of probabilities, the lowest grade first."""
        rising = np.argsort(self._scale().ranks(self.classes_))
        labels = self.classes_[rising].tolist()
        return [
            dict(zip(labels, row, strict=True)) for row in proba[:, rising].tolist()
        ]

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return self._scale().ranks(y)

    def _clone_for_fold(self) -> Self:
        # A fold gives only probabilities, and may lack a class of the cost matrix.
        return self.clone().set_params(order=getattr(self, "order_", None), cost=None)
