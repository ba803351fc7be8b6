"""A reduct that follows the data as they arrive."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from tqdm import tqdm

from aeon_ordinal._fuzzy_rough.candidates import Candidates, Shortlist
from aeon_ordinal._fuzzy_rough.greedy import TIE, Greedy, dependency
from aeon_ordinal._fuzzy_rough.pairs import nearest, nearest_without
from aeon_ordinal._fuzzy_rough.screen import CodedLabels, Points
from aeon_ordinal._outliers import inlier_limits
from aeon_ordinal._workers import Workers

PAPER_SIGMA = 0.2
REACH = 4  # by default, the median nearest negative has the similarity exp(-REACH)
MOST_GROWTH = 3  # of a range, before a new scale. The screen needs values under 4.
_LEAST_KEPT = 2 / 3  # of a range, once outliers are known as such, before a new scale
_OUTLIERS = {"share": 0.05, "reach": 1.5}
_MOST_WORK = 5e11  # selected x features x (cases + _OVERHEAD): several minutes
_OVERHEAD = 100  # what a step costs for each feature, in cases
STEP_FIELDS = ("feature", "added", "gain", "dependency", "target", "n_cases")


class Settings(NamedTuple):
    sigma: float | None  # None follows the data
    epsilon: float
    max_features: int
    workers: Workers
    shortlist: int | None = None  # how many columns may be candidates; None for all


_NOTHING = partial(np.empty, 0)


@dataclass
class Reduct:
    """The cases so far, their nearest negatives, and the selected features.

    Methods replace fields and never write into them. So ``Reduct(**state)`` can be
    worked on, and thrown away after an error, with no harm to ``state``.
    """

    cases: np.ndarray = field(default_factory=_NOTHING)  # the table, before scaling
    origin: np.ndarray = field(default_factory=_NOTHING)
    limits: np.ndarray = field(
        default_factory=_NOTHING
    )  # the least and greatest inlier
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

    @cached_property
    def table(self) -> np.ndarray:
        """The scaled cases. An outlier stays apart, but within a range's growth."""
        low, high = self._fences
        table = self.cases.clip(low, high)
        return np.divide(
            np.subtract(table, self.origin, out=table), self.unit, out=table
        )

    @property
    def state(self) -> dict[str, object]:
        return vars(replace(self))  # a new object has no cached table

    def without_cases(self) -> Self:
        """Keep the selection and its scale, and nothing of any one case."""
        private = "cases", "origin", "limits", "on_all", "on_selected", "without"
        kept = {k: v for k, v in self.state.items() if k not in (*private, "codes")}
        return type(self)(**kept)  # type: ignore[arg-type]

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
        """Store a batch, and renew the scale if need be. Say whether it changed."""
        n_old = len(self.cases)
        if not n_old:
            self.cases, self.origin = batch[:0], np.zeros(batch.shape[1:])
            self.span, self.limits = self.origin, np.array([self.origin] * 2)
        self.cases = np.concatenate([self.cases, batch])
        vars(self).pop("table", None)
        stale = (batch.min(0) < self.limits[0]) | (batch.max(0) > self.limits[1])
        stale |= len(self.cases).bit_length() > n_old.bit_length()
        self.limits = self.limits.copy()
        self.limits[:, stale] = inlier_limits(self.cases[:, stale].T, **_OUTLIERS)
        (least, most), (low, high) = self.limits, self._fences
        extent = most - least
        outgrown = (extent > MOST_GROWTH * self.span) | (least < low) | (most > high)
        # A column that was constant adds nothing to old distances, on any scale.
        constant = self.span == 0
        rescale = bool((outgrown | (extent < _LEAST_KEPT * self.span))[~constant].any())
        self.origin = np.where(constant | rescale, least, self.origin)
        self.span = np.where(constant | rescale, extent, self.span)
        return rescale

    @property
    def _fences(self) -> tuple[np.ndarray, np.ndarray]:
        reach = MOST_GROWTH * self.span
        return self.origin + self.span - reach, self.origin + reach

    def _check_work(self, settings: Settings) -> None:
        """Refuse a search that would select too many of too many features."""
        n_cases, width, n_features = self.cases.shape
        # Average features would have to make up this share of the whole distance.
        needed = -np.log(1 - self.target + settings.epsilon + TIE) / self._rate
        share = np.clip(needed / max(np.median(self.on_all), TIE), 0, 1)
        count = min(share * n_features, settings.max_features) - len(self.selected)
        most = int(_MOST_WORK / n_features / (n_cases * width + _OVERHEAD))
        if count > max(most, 1):
            raise ValueError(
                f"This would select about {count:,.0f} of {n_features:,} features, "
                f"and the limit for {n_cases:,} cases is {most:,}. Set max_features or "
                "a smaller sigma, or filter the features first, as SelectKBest does."
            )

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
            len(self.selected) < min(settings.max_features, self.cases.shape[2])
            and not self._suffices(self.dependency, settings)
        )

    def _grow(self, settings: Settings) -> None:
        self._check_work(settings)
        known = self.on_selected if self.selected else None
        greedy = Greedy(
            self.table, self._labels, self.selected, known, self._rate, settings.workers
        )
        self.on_selected = greedy.nearest
        candidates = self._candidates(settings)
        hidden = not settings.workers.verbose
        for _ in tqdm(count(), "Selecting", leave=False, disable=hidden):
            offered = candidates.offer()
            if not self._wants_more(settings) or (self.selected and not len(offered)):
                break
            feature = greedy.best(offered) if len(offered) else 0
            greedy.add(feature)
            candidates.remove(feature)
            self._change([*self.selected, feature], feature, greedy.nearest)

    def _candidates(self, settings: Settings) -> Candidates:
        free = self.span.max(axis=0) > 0  # a constant feature separates nothing
        candidates = (
            Shortlist(free, self.table, self.codes, settings.shortlist)
            if settings.shortlist
            else Candidates(free)
        )
        for feature in self.selected:
            candidates.remove(feature)
        return candidates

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
