"""The feature that raises the dependency most, found without trying them all.

Any few negatives of a case bound its nearest from above, and so bound a candidate's
gain. Only candidates whose bound reaches the best exact gain are tried exactly. Adding
a feature shortens no distance, so a list of near negatives serves for many steps.
"""

from collections.abc import Callable

import numpy as np

from aeon_ordinal._fuzzy_rough import neighbours
from aeon_ordinal._fuzzy_rough.gains import gain_bounds, sweep
from aeon_ordinal._fuzzy_rough.neighbours import LISTED
from aeon_ordinal._fuzzy_rough.screen import CodedLabels, Points, ceiling
from aeon_ordinal._lanes import WIDTH
from aeon_ordinal._workers import Workers

TIE = 1e-14  # dependencies this close differ by rounding alone

_SWEEP_WORK = 1000  # multiply-adds that take as long as sorting and sweeping a value


def dependency(nearest: np.ndarray, rate: float) -> np.ndarray:
    """The mean positive region, down the first axis. ``rate`` is 1 / (2 sigma^2)."""
    return -np.expm1(nearest * -rate).mean(axis=0)


class Greedy:
    """Extends a set of features, one at a time."""

    def __init__(
        self,
        table: np.ndarray,
        labels: CodedLabels,
        chosen: list[int],
        nearest: np.ndarray | None,
        rate: float,
        workers: Workers,
    ) -> None:
        self._table, self._labels = table, labels
        self._rate, self._workers = rate, workers
        n_cases, _, n_features = table.shape
        self._pack(np.arange(n_features))
        self._points = Points.of(table, chosen)
        self._n_columns = self._points.exact.shape[1]  # any later ones are zero
        self._cases = np.arange(n_cases)
        self._ids = np.repeat(self._cases[:, None], LISTED, axis=1)
        self._near = np.full((n_cases, LISTED), np.inf)
        # No unlisted negative is nearer than this. Where the nearest is known, a few
        # more steps will do, and short lists are quicker to make.
        self._beyond = (
            np.full(n_cases, np.inf) if nearest is None else 1.5 * nearest + TIE
        )
        self._outdated = np.ones(n_cases, bool)
        self._search(neighbours.relist, self._cases, 0, *self._lists)

    @property
    def nearest(self) -> np.ndarray:
        """Each case's distance to its nearest negative."""
        return self._near[:, 0].copy()

    def add(self, feature: int) -> None:
        column = Points.of(self._table, [feature])
        start, stop = self._n_columns, self._n_columns + self._table.shape[1]
        if stop > self._points.exact.shape[1]:
            room = (0, 0), (0, stop - start + stop // 16)
            self._points = Points(*(np.pad(part, room) for part in self._points))
        for part, values in zip(self._points, column, strict=True):
            part[:, start:stop] = values
        self._n_columns = stop
        neighbours.lengthen(column.exact, self._ids, self._near)
        self._outdated = np.isfinite(self._beyond)
        self._relist(np.flatnonzero(self._near[:, 0] > self._beyond))

    def best(self, candidates: np.ndarray) -> int:
        """The best candidate; the first, of a tie."""
        if self._n_columns == 0 and self._table.shape[1] == 1:
            scores = self._alone(candidates)
        else:
            scores = self._contest(candidates)
        return int(candidates[np.argmax(scores >= scores.max() - TIE)])

    def _pack(self, features: np.ndarray) -> None:
        """Copy the features that may be candidates to a table for ``gain_bounds``."""
        padded = np.resize(features, len(features) + -len(features) % WIDTH)
        self._packed = features
        self._single = self._table.astype(np.float32).take(padded, axis=2)

    def _alone(self, candidates: np.ndarray) -> np.ndarray:
        """The dependency of each candidate by itself."""

        def run(part: range) -> np.ndarray:
            values = self._table[:, 0].take(candidates[part], axis=1).T.copy()
            found = sweep(values, values.argsort(), *self._labels)
            return dependency(found.T, self._rate)

        work = len(candidates) * len(self._cases) * _SWEEP_WORK
        parts = self._workers.split(len(candidates), work)
        return np.concatenate(self._workers.map(run, parts))

    def _contest(self, candidates: np.ndarray) -> np.ndarray:
        """The dependency with each candidate added, or -1 for one that cannot win."""
        is_packed = np.isin(candidates, self._packed, kind="table").all()
        if not is_packed or 5 * len(candidates) < 4 * len(self._packed):
            self._pack(candidates)
        bounds = self._bounds()[self._packed.searchsorted(candidates)]
        scores = np.full(len(candidates), -1.0)
        turn = bounds.argmax(0, keepdims=True)  # the favourite sets the bar
        while len(turn):
            scores[turn] = self._try(candidates[turn], scores.max() - TIE)
            bounds[turn] = -np.inf
            waiting = np.flatnonzero(bounds >= scores.max() - TIE)
            turn = waiting[np.argsort(-bounds[waiting])[:WIDTH]]
        return scores

    def _bounds(self) -> np.ndarray:
        nearest, rate = self.nearest, self._rate
        weights = np.exp(-rate * nearest)  # what each positive region has left to gain

        def run(part: range) -> np.ndarray:
            return gain_bounds(
                self._single,
                part.start,
                part.stop,
                self._ids,
                self._near,
                weights,
                rate,
            )

        parts = self._workers.split(len(nearest), 16 * self._single.size)
        gains = np.sum(self._workers.map(run, parts), axis=0) / len(nearest)
        # A gain is at most rate * weight * length, so it shares a length's margin.
        slope, width = rate * weights.mean() + TIE, self._table.shape[1]
        return dependency(nearest, rate) + slope * ceiling(gains / slope, width)

    def _try(self, features: np.ndarray, bar: float) -> np.ndarray:
        """The dependency with each feature added, or -1 where it is below the bar."""
        tile = self._table.take(np.resize(features, WIDTH), axis=2)
        best, scores = np.empty((len(tile), WIDTH)), np.full(len(features), -1.0)
        neighbours.scan(tile, self._cases, self._ids, self._near, best)
        alive = np.flatnonzero(dependency(best[:, : len(features)], self._rate) >= bar)
        if len(alive) == 0:
            return scores
        if len(alive) < len(features):
            tile, best = (
                x.take(np.resize(alive, WIDTH), axis=-1) for x in (tile, best)
            )
        found = best[:, : len(alive)]
        unsure = np.flatnonzero((found > self._beyond[:, None]).any(axis=1))
        if len(unsure):
            # Fresh lists settle most of these cases, for this step and those to come.
            stale = unsure[self._outdated[unsure]]
            self._relist(stale)
            neighbours.scan(tile, stale, self._ids, self._near, best)
            unsure = unsure[(found[unsure] > self._beyond[unsure, None]).any(axis=1)]
            single = tile[..., : len(alive)].astype(np.float32, order="C")
            self._search(neighbours.settle, unsure, single[0].size, tile, single, best)
        scores[alive] = dependency(found, self._rate)
        return scores

    def _relist(self, cases: np.ndarray) -> None:
        self._beyond[cases], self._outdated[cases] = np.inf, False
        self._search(neighbours.relist, cases, 0, *self._lists)

    @property
    def _lists(self) -> tuple[np.ndarray, ...]:
        return self._ids, self._near, self._beyond

    def _search(
        self, kernel: Callable, cases: np.ndarray, n_extra: int, *arrays: np.ndarray
    ) -> None:
        """Run a kernel that looks at all the negatives of some cases."""

        def run(part: range) -> None:
            kernel(*self._points, *self._labels, cases[part.start : part.stop], *arrays)

        if len(cases):
            n_cases, n_columns = self._points.exact.shape
            work = len(cases) * n_cases * (n_columns + n_extra + 16)
            self._workers.map(run, self._workers.split(len(cases), work))
