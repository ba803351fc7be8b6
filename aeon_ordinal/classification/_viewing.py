"""What the classifiers that see series through views have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._params import (
    check_choice,
    check_count,
    clone_seeded,
    draw_seed,
    params_named,
    workers_of,
)
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._series import clean
from aeon_ordinal._typing import Collection, SeriesLike
from aeon_ordinal._workers import one_blas_thread
from aeon_ordinal.classification._attribution import Parts, find_parts
from aeon_ordinal.classification._cases import static_values, take_all, take_cases
from aeon_ordinal.classification._explainer import Explainer
from aeon_ordinal.classification._large import (
    Deferred,
    draw_sample,
    is_large,
    spread_over,
)
from aeon_ordinal.classification._ledger import Ledger
from aeon_ordinal.classification._sensors import BaseSensorClassifier
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.classification._views import (
    FAMILIES,
    View,
    as_block,
    check_frozen,
    fit_view,
    overfits,
    transform,
)
from aeon_ordinal.learners import Block, Scaling
from aeon_ordinal.learners._blocks import scale_block

# This is kept outside the models, so that explaining changes nothing that is saved.
_DESCRIBED = WeakKeyDictionary[object, tuple[list[Parts], Ledger]]()


class BaseViewClassifier(BaseSensorClassifier):
    """Fits views, and traces its head's columns back to channels."""

    _tags = {"algorithm_type": "shapelet", "capability:multithreading": True}
    features: Sequence[str]
    views: Sequence[View] | None
    estimator: BaseEstimator | None
    max_cases: int | None
    views_: list[View]
    _thinning: (
        np.ndarray | None
    )  # the cases that a sampled one of each class stands for

    @property
    def channel_importances_(self) -> pd.Series:
        self._check_is_fitted()
        if reason := self._why_unexplained():
            raise AttributeError(reason)
        sums = self._described()[1].by_source(self._importances())
        if not sums.any():  # a model that has learned nothing prefers none
            sums += 1
        return (sums / sums.sum()).rename("importance")

    def _preprocess_collection(
        self, X: SeriesLike, store_metadata: bool = True
    ) -> Collection:
        clean = super()._preprocess_collection
        if not is_large(X):
            return clean(X, store_metadata)
        cases = Deferred(X, partial(clean, store_metadata=False))
        if store_metadata:
            most = self._most_cases() or len(cases)
            cases.take(spread_over(len(cases), most), clean)
            self.metadata_["n_cases"] = len(cases)
        return cases

    def _most_cases(self) -> int | None:
        if self.max_cases is None or self.estimator is not None:
            return None
        return check_count(self.max_cases, "max_cases", 100)

    def _fit_groups(
        self, X: Collection, y: np.ndarray, groups: np.ndarray | None
    ) -> None:
        weights, most = self._class_weights(y), self._most_cases()
        self._thinning = None
        if most is not None and len(y) > most:
            kept, self._thinning = draw_sample(np.searchsorted(self.classes_, y), most)
            X, y, weights = take_cases(X, kept), y[kept], weights[kept]
            groups = None if groups is None else pd.factorize(groups[kept])[0]
            if is_labelled(self._source):
                self._source = self._source.isel(case=kept)
        self._fit_cases(take_all(X), y, weights, groups)

    def _adjust(self, proba: np.ndarray, X: Collection) -> np.ndarray:
        """Correct a model's probabilities for the sample, and for guessed readings."""
        if self._thinning is not None:
            proba = proba * self._thinning
            proba /= proba.sum(axis=1, keepdims=True)
        return self._doubt(proba, X)

    @abstractmethod
    def _class_weights(self, y: np.ndarray) -> np.ndarray:
        """Return the weight that ``class_weight`` gives to each case."""

    @abstractmethod
    def _fit_cases(
        self,
        X: Collection,
        y: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
    ) -> None:
        """Fit on cases that are all in memory."""

    @abstractmethod
    def _importances(self) -> np.ndarray:
        """How much the default head relies on each column of the views' table."""

    @abstractmethod
    def _read_columns(self) -> np.ndarray:
        """The columns of that table that it reads."""

    def _why_unexplained(self) -> str | None:
        if hasattr(self, "head_"):
            return None
        return (
            "Only the default head splits its score among the features. Fit the model "
            "again, with estimator=None, to get explanations."
        )

    def _described(self) -> tuple[list[Parts], Ledger]:
        """Say what the head's columns mean, which is slow enough to remember."""
        self._check_is_fitted()
        if reason := self._why_unexplained():
            raise ValueError(reason)
        if (head := vars(self)["head_"]) not in _DESCRIBED:
            parts = find_parts(self.views_, self._widths, self._read_columns())
            ledger = Ledger.of(parts, self._importances(), self._channels())
            _DESCRIBED[head] = parts, ledger
        return _DESCRIBED[head]

    def _channels(self) -> tuple[str, ...]:
        return Terms.of(self).channels

    def _reliance(self) -> np.ndarray | float:
        if self._why_unexplained():
            return super()._reliance()
        return self.channel_importances_.to_numpy()[: self.metadata_["n_channels"]]

    def _explainer(self, X: SeriesLike) -> Explainer:
        (parts, ledger), cases = self._described(), take_all(clean(self, X))
        terms = Terms.of_cases(self, X, len(cases))
        return Explainer(parts, ledger, terms, cases, *self._as_shown(X, cases))

    def _as_shown(
        self, X: SeriesLike, cases: Collection
    ) -> tuple[Collection, pd.DataFrame]:
        """Return the series and the static values that explanations speak of."""
        # What was filled in for a dead channel must not be shown as its readings.
        given = zip(self._read(X, False)[0], cases, strict=True)
        series = [
            np.where(np.isnan(raw).all(axis=1, keepdims=True), np.nan, case)
            for raw, case in given
        ]
        return series, static_values(cases)

    def _make_views(self, n_channels: int, seed: int) -> list[View]:
        names = [] if self.features is None else np.ravel(self.features).tolist()
        for name in names:
            check_choice(name, "Each of features", FAMILIES)
        views = self._own_views()
        if not len(names) + len(views):
            raise ValueError("features and views are both empty. Give at least one.")
        rng = np.random.RandomState(seed)
        families = [FAMILIES[name] for name in names]
        fitting = [family for family in families if family.min_channels <= n_channels]
        chosen = [*fitting, *views] or families
        return [for_codes(view, draw_seed(rng)) for view in chosen]

    def _own_views(self) -> Sequence[View]:
        views = [] if self.views is None else self.views
        if not isinstance(views, list | tuple) or not all(
            hasattr(view, "transform") for view in views
        ):
            raise TypeError(
                f"views must be a list of aeon transformers; got {views!r}."
            )
        return views

    def _fit_views(
        self, X: Collection, labels: Sequence[np.ndarray | None]
    ) -> Iterator[Block]:
        """Fit each view on the labels given for it, and offer its table."""
        self._widths: list[int] = []
        workers = workers_of(self)

        def refit(view: View, y: np.ndarray, train: np.ndarray) -> Block:
            copy = clone(view)
            width = fit_view(copy, take_cases(X, train), y[train], workers.n_jobs)
            return as_block(copy, np.arange(width), X, workers)

        for view, y in zip(self.views_, labels, strict=True):
            check_frozen(view, self.metadata_)
            first = sum(self._widths)
            self._widths.append(fit_view(view, X, y, workers.n_jobs))
            block = as_block(view, np.arange(first, sum(self._widths)), X, workers)
            if y is not None and overfits(view):
                block = block._replace(refit=partial(refit, view, y))
            yield block

    def _table(self, X: Collection) -> np.ndarray:
        both = zip(self.views_, self._widths, strict=True)
        return np.hstack([transform(view, X, width) for view, width in both])


def scale_blocks(
    blocks: Iterator[Block], n_cases: int, seed: int
) -> tuple[Scaling, np.ndarray]:
    """Make one scaled table of all the views, for a model that a user gave."""
    rng = np.random.default_rng(seed)
    with one_blas_thread():
        scaled = [scale_block(block, n_cases, rng) for block in blocks]
    scalings, tables = zip(*scaled, strict=True)
    return Scaling.join(scalings), np.hstack(tables)


def for_codes[E: BaseEstimator](estimator: E, seed: int | None) -> E:
    """Copy an estimator that will see numbered classes, to which no order applies."""
    copy = clone_seeded(estimator, seed)
    owners = {"": copy} | copy.get_params()
    orders = [
        name
        for name in params_named(copy, "order")
        if isinstance(owners[name.rpartition("__")[0]], CarriesFormat)
    ]
    copy.set_params(**dict.fromkeys(orders))  # a frozen one returns None
    return copy
