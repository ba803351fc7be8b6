"""What the classifiers of sensor logs do besides predicting each window."""

import numpy as np
import pandas as pd

from aeon_ordinal._labelled import groups_of, index_of, statics_of
from aeon_ordinal._packed import Packed
from aeon_ordinal._series import check_size, clean_cases, pack, without_padding
from aeon_ordinal._typing import Collection, Labels, SeriesLike
from aeon_ordinal.classification._base import BaseDecidingClassifier
from aeon_ordinal.classification._cases import Annotated, annotate
from aeon_ordinal.classification._large import Deferred, batches_of, is_large
from aeon_ordinal.learners import ChannelImputer, Envelope
from aeon_ordinal.learners._envelope import FAULTS
from aeon_ordinal.learners._pooling import fit_sharpness, pool


class BaseSensorClassifier(BaseDecidingClassifier):
    """Takes static values and dead channels, checks cases and answers for groups."""

    # These two are None for a table, and for a model saved in format 1.
    _envelope: Envelope | None
    _imputer: ChannelImputer | None
    _sharpness: float

    def predict_groups(self, X: SeriesLike) -> pd.DataFrame:
        """Give one answer for each patient or machine, from all of its cases.

        A group's true grade is the median of its cases' grades, the lower one on a tie.
        Where classes have no order, it is the commonest class.

        Returns
        -------
        DataFrame indexed by group
            The decision in ``grade``, then the probability of each class.
        """
        proba, groups = self.predict_proba(X), groups_of(X)
        if groups is None or (names := index_of(X, "group")) is None:
            raise ValueError(
                "predict_groups needs series that carry their groups. Make them with "
                "make_windows, with group= in from_long, or with with_metadata."
            )
        rising = self._strata(self.classes_).argsort()
        pooled = pool(
            proba[:, rising], groups, self._sharpness, hasattr(self, "order_")
        )
        return self._answers(pooled[:, rising.argsort()], names.unique())

    def check(self, X: SeriesLike) -> pd.DataFrame:
        """Say which cases are unlike any in training, so that their grades are unsure.

        A channel may be mostly missing, stuck at one value, or out of range.

        Returns
        -------
        DataFrame with a row for each case
            ``unusual`` is true or false, and ``reason`` names the channels and faults.
        """
        self._check_is_fitted()
        if self._envelope is None:
            raise ValueError(
                "check needs a model of series that recorded its channels' ranges. Fit "
                "the model again, on series."
            )
        envelope = self._envelope

        def find(X: SeriesLike) -> np.ndarray:
            cases = self._read(X, fitting=False)[0]
            self._check_shape(cases)
            return envelope.faults(_readings(cases))

        if is_large(X):
            lazy = Deferred(X, find)
            faults = np.vstack([lazy.take(rows) for rows in batches_of(lazy)])
        else:
            faults = find(X)
        names = self.metadata_.get("channels") or [
            f"channel {c}" for c in range(faults.shape[1])
        ]
        unusual = faults.any(axis=(1, 2))
        reasons = np.full(len(faults), "", object)
        for case in np.flatnonzero(unusual):
            reasons[case] = "; ".join(
                f"{name} is {' and '.join(np.compress(found, FAULTS))}"
                for name, found in zip(names, faults[case], strict=True)
                if found.any()
            )
        columns = {"unusual": unusual, "reason": reasons.astype(str)}
        return pd.DataFrame(columns, index_of(X, "recording", "end"))

    def _clean(
        self, X: SeriesLike, cases: Collection, fitting: bool
    ) -> tuple[Collection, bool]:
        if fitting:
            readings = _readings(cases)
            self._envelope = bounds = Envelope.fit(readings)
            self._imputer = ChannelImputer.fit(readings, bounds.low, bounds.high)
        else:
            self._check_shape(cases)
        filled, has_missing = clean_cases(cases, self._imputer)
        guessed = None
        if has_missing and self._imputer is not None:
            dead = np.array([np.isnan(case).all(axis=1) for case in cases])
            guessed = self._imputer.unexplained(dead) if dead.any() else None
        return annotate(filled, statics_of(X), guessed), has_missing

    def _fit_setup(self, X: SeriesLike, y: Labels) -> tuple[Collection, np.ndarray]:
        cases, labels = super()._fit_setup(X, y)
        self._priors = np.unique(labels, return_counts=True)[1] / len(labels)
        return cases, labels

    def _doubt(self, proba: np.ndarray, X: Collection) -> np.ndarray:
        """Draw probabilities to the priors, as far as they rest on guessed readings."""
        lost = self._lost(X)
        return proba + lost * (self._priors - proba) if lost.any() else proba

    def _lost(self, X: Collection) -> np.ndarray:
        """Return a column with the part of each case's evidence that was guessed."""
        if isinstance(X, Deferred):
            return np.vstack([self._lost(X.take(rows)) for rows in batches_of(X)])
        if not (isinstance(X, Annotated) and X.guessed.any()):
            return np.zeros((len(X), 1))
        return (X.guessed * self._reliance()).sum(axis=1, keepdims=True).clip(0, 1)

    def _reliance(self) -> np.ndarray | float:
        """How much of an answer rests on each channel; even odds if that is unknown."""
        return 0.5

    def _fit_sharpness(
        self, held_out: np.ndarray | None, y: np.ndarray, groups: np.ndarray | None
    ) -> None:
        """Learn how far a group's cases confirm each other, if that can be known."""
        self._sharpness = 1.0
        if held_out is not None and groups is not None:
            codes = np.unique(self._strata(y), return_inverse=True)[1]
            self._sharpness = fit_sharpness(
                held_out, codes, groups, hasattr(self, "order_")
            )

    def _answers(self, proba: np.ndarray, index: pd.Index | None) -> pd.DataFrame:
        """Tabulate decisions and probabilities, with the classes in their own order."""
        table = pd.DataFrame(proba, index, self.classes_)
        table = table.iloc[:, self._strata(self.classes_).argsort()]
        decisions = self._decide(proba)
        if hasattr(self, "order_"):
            # A grade with no training case keeps its place.
            grades = self.order_.astype(object)
            grades[self._strata(self.classes_)] = self.classes_
            table = table.reindex(columns=pd.Index(grades.tolist()), fill_value=0.0)
            decisions = pd.Categorical(decisions, table.columns, ordered=True)
        table.insert(0, "grade", decisions, allow_duplicates=True)
        return table


def _readings(cases: Collection) -> Packed:
    series = pack(cases)
    check_size(series)
    return without_padding(series)
