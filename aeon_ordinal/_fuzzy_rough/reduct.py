"""A reduct that follows the data as they arrive."""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from aeon_ordinal._fuzzy_rough.greedy import TIE, Greedy, dependency
from aeon_ordinal._fuzzy_rough.pairs import nearest, nearest_without
from aeon_ordinal._fuzzy_rough.screen import CodedLabels, Points
from aeon_ordinal._workers import Workers

PAPER_SIGMA = 0.2
REACH = 4  # by default, the median nearest negative has the similarity exp(-REACH)
MOST_GROWTH = 3  # of a range, before a new scale. The screen needs values under 4.
STEP_FIELDS = ("feature", "added", "gain", "dependency", "target", "n_cases")


class Settings(NamedTuple):
    sigma: float | None  # None follows the data
    epsilon: float
    max_features: int
    workers: Workers


_NOTHING = partial(np.empty, 0)


@dataclass
class Reduct:
    """The cases so far, their nearest negatives, and the selected features.

    Methods replace fields and never write into them. So ``Reduct(**state)`` can be
    worked on, and thrown away after an error, with no harm to ``state``.
    """

    table: np.ndarray = field(default_factory=_NOTHING)  # (value - origin) / unit
    origin: np.ndarray = field(default_factory=_NOTHING)
    limits: np.ndarray = field(default_factory=_NOTHING)  # the least and greatest seen
    span: np.ndarray = field(default_factory=_NOTHING)  # the ranges that set the scale
    codes: np.ndarray = field(default_factory=partial(np.empty, 0, np.int64))
    negatives: np.ndarray = field(default_factory=partial(np.empty, (0, 0), bool))
    selected: list[int] = field(default_factory=list)
    steps: list[list] = field(default_factory=list)
    sigma: float = PAPER_SIGMA
    # Distances to the nearest negative: on all features; on the selected; and on the
    # selected and then without each. The last is brought up to date only to prune.
    on_all: np.ndarray = field(default_factory=_NOTHING)
    on_selected: np.ndarray = field(default_factory=_NOTHING)
    without: np.ndarray = field(default_factory=_NOTHING)

    @property
    def unit(self) -> np.ndarray:
        return np.where(self.span > 0, self.span, 1)

    @property
    def dependency(self) -> float:
        return self._measure(self.on_selected)

    @property
    def target(self) -> float:
        """The dependency of all the features."""
        return self._measure(self.on_all)

    def absorb(
        self, batch: np.ndarray, labels: CodedLabels, settings: Settings, prune: bool
    ) -> None:
        """Take in cases, and select features until the dependency is enough.

        Classes keep their numbers from one batch to the next.
        """
        n_old, n_classes = len(self.codes), len(self.negatives)
        same = np.array_equal(labels.negatives[:n_classes, :n_classes], self.negatives)
        self.codes = np.concatenate([self.codes, labels.codes])
        self.negatives = labels.negatives
        if self._append(batch) or not same:
            n_old = 0
            self.on_all = self.on_selected = self.without = _NOTHING()
        self.on_all = self._nearest(None, self.on_all, n_old, settings)
        self.sigma = settings.sigma or self._natural_sigma()
        if prune and n_old and len(self.without) == n_old:
            self._update_without(settings)
        elif self.selected:
            self.on_selected = self._nearest(
                self.selected, self.on_selected, n_old, settings
            )
        if self._must_restart(settings):
            self.selected, self.steps = [], []
        if self._wants_more(settings):
            self._grow(settings)
        if prune:
            self.prune(settings)

    def prune(self, settings: Settings) -> None:
        """Drop, in the order of their selection, the features that are not needed."""
        if len(self.selected) == 1 or not self._suffices(self.dependency, settings):
            return
        self._update_without(settings)
        scores = dependency(self.without[:, 1:], self._rate)
        # A feature that is needed now is needed all the more once others have left.
        spare = np.flatnonzero(self._suffices(scores, settings))
        before, without = self.selected, self.without
        for place in spare:
            rest = [feature for feature in self.selected if feature != before[place]]
            if not rest:
                break
            found = np.minimum(without[:, 1 + place], self.on_selected)
            if len(self.selected) < len(before):
                if not self._suffices(self._measure(found), settings):
                    continue
                found = self._nearest(rest, found, 0, settings)
            if self._suffices(self._measure(found), settings):
                self._change(rest, before[place], found)
        if len(self.selected) > 1:
            self._update_without(settings)

    def _append(self, batch: np.ndarray) -> bool:
        """Scale and store a batch. Return whether old distances have changed."""
        limits = np.array([batch.min(axis=0), batch.max(axis=0)])
        if not len(self.table):
            self.table, self.origin, self.limits = batch[:0], limits[0], limits
            self.span = np.zeros_like(self.origin)
        both = np.concatenate([limits, self.limits])
        self.limits = np.array([both.min(axis=0), both.max(axis=0)])
        extent, unit = np.ptp(both, axis=0), self.unit
        # A column that was constant adds nothing to old distances, on any scale.
        constant = self.span == 0
        rescale = bool((extent > MOST_GROWTH * self.span)[~constant].any())
        self.span = np.where(constant | rescale, extent, self.span)
        table = np.empty((len(self.table) + len(batch), *self.origin.shape))
        old, new = np.split(table, [len(self.table)])
        np.multiply(self.table, np.where(constant, 0, unit) / self.unit, out=old)
        np.divide(np.subtract(batch, self.origin, out=new), self.unit, out=new)
        self.table = table
        return rescale

    def _natural_sigma(self) -> float:
        apart = self.on_all[(self.on_all > 0) & (self.on_all < np.inf)]
        if len(apart) == 0:
            return PAPER_SIGMA
        return max(float(np.median(apart) / (2 * REACH)) ** 0.5, 1e-9)

    def _must_restart(self, settings: Settings) -> bool:
        """Whether a set that cannot grow was begun on under half of the data."""
        if len(self.selected) != settings.max_features:
            return len(self.selected) > settings.max_features
        is_old = 2 * self.steps[0][STEP_FIELDS.index("n_cases")] < len(self.codes)
        return is_old and not self._suffices(self.dependency, settings)

    def _wants_more(self, settings: Settings) -> bool:
        return not self.selected or (
            len(self.selected) < min(settings.max_features, self.table.shape[2])
            and not self._suffices(self.dependency, settings)
        )

    def _grow(self, settings: Settings) -> None:
        known = self.on_selected if self.selected else None
        greedy = Greedy(
            self.table, self._labels, self.selected, known, self._rate, settings.workers
        )
        self.on_selected = greedy.nearest
        free = self.span.max(axis=0) > 0  # a constant feature separates nothing
        free[self.selected] = False
        hidden = not settings.workers.verbose
        for _ in tqdm(count(), "Selecting", leave=False, disable=hidden):
            if not self._wants_more(settings) or (self.selected and not free.any()):
                break
            feature = greedy.best(np.flatnonzero(free)) if free.any() else 0
            greedy.add(feature)
            free[feature] = False
            self._change([*self.selected, feature], feature, greedy.nearest)

    def _change(self, selected: list[int], feature: int, found: np.ndarray) -> None:
        """Record that a feature has joined or left."""
        before = self.dependency
        self.selected, self.on_selected = selected, found
        self.without = _NOTHING()
        after = self.dependency
        step = feature, feature in selected, after - before, after, self.target
        self.steps = [*self.steps, [*step, len(self.codes)]]

    def _update_without(self, settings: Settings) -> None:
        known, first = self.without, len(self.without)
        if first == len(self.codes):
            return
        if not first:
            known = np.repeat(self.on_selected[:, None], 1 + len(self.selected), axis=1)
        points = Points.of(self.table, self.selected)
        self.without = nearest_without(
            points, self._labels, known, first, settings.workers
        )
        self.on_selected = self.without[:, 0].copy()

    def _nearest(
        self,
        features: list[int] | None,
        known: np.ndarray,
        first: int,
        settings: Settings,
    ) -> np.ndarray:
        points = Points.of(self.table, features)
        return nearest(points, self._labels, known, first, settings.workers)

    def _suffices(
        self, score: float | np.ndarray, settings: Settings
    ) -> bool | np.ndarray:
        return self.target - score <= settings.epsilon + TIE

    def _measure(self, distances: np.ndarray) -> float:
        return float(dependency(distances, self._rate))

    @property
    def _labels(self) -> CodedLabels:
        return CodedLabels(self.codes, self.negatives)

    @property
    def _rate(self) -> float:
        return 1 / (2 * self.sigma**2)
