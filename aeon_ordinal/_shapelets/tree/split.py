"""The exact search for one node's best split."""

from collections.abc import Iterator
from threading import Lock
from time import perf_counter
from typing import NamedTuple

import numpy as np

from aeon_ordinal._lanes import WIDTH
from aeon_ordinal._packed import Packed, spans
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.bounds import bound
from aeon_ordinal._shapelets.tree.impurity import Impurity
from aeon_ordinal._shapelets.tree.matching import nearest, stretched
from aeon_ordinal._shapelets.tree.structure import Rules
from aeon_ordinal._shapelets.tree.sweep import Sweep
from aeon_ordinal._workers import Workers

_BATCH_BLOCKS = 64
_BATCH_DISTANCES = 2**22  # they stay in the cache
_ALONE = Workers()  # a batch has one thread, and batches run side by side


class Split(NamedTuple):
    """Of two splits, the lesser is the better."""

    impurity: int
    narrowness: float  # minus the gap at the threshold
    length: int
    case: int
    channel: int
    start: int
    threshold: float


class SplitSearch:
    """Keeps the best split among the shapelets that start at the stems it has tried.

    Rough distances rule out nearly every candidate, and the shared distance settles
    the rest. So the result is that of trying them all by the shared distance.
    """

    def __init__(self, series: Packed, labels: np.ndarray, rules: Rules) -> None:
        self.series = stretched(series, rules.stretches, rules.circular)
        self.rules, self.lock = rules, Lock()
        self.impurity = Impurity.of(
            labels, rules.groups, rules.min_leaf, len(rules.stretches), rules.weights
        )
        self.best = Split(self.impurity.unsplit, -np.inf, 0, 0, 0, 0, np.nan)
        sizes = np.diff(series.offsets)
        counts = np.maximum(sizes - rules.shortest + 1, 0)
        rows = np.repeat(np.arange(len(sizes)), counts)
        self.cases, self.channels = np.divmod(rows, series.n_channels)
        self.starts = spans(np.zeros_like(counts), counts)
        self.rooms = np.minimum(sizes[rows] - self.starts, rules.longest)
        turns = np.append(np.flatnonzero(np.diff(series.values)), len(series.values))
        points = series.offsets[rows] + self.starts
        self.flat_lengths = turns[np.searchsorted(turns, points)] - points + 1

    @property
    def exact_seconds(self) -> float:
        """Roughly the time to try every stem."""
        return self._seconds(self.rooms)

    def run(self, workers: Workers, deadline: float = np.inf) -> Split:
        """Try every stem, or the first batch and those that begin in time.

        No two splits are equal, so the best does not depend on the order of batches.
        """
        if not len(self.rooms):
            return self.best
        rules, longest = self.rules, self.rooms.max()
        self.sweep = Sweep.of(self.series, rules.shortest, longest, rules.circular)
        # Stems of like room share a block, so that no lane idles.
        batches = list(self._batches(np.lexsort((-self.rooms, self.channels))))

        def attempt(batch: np.ndarray) -> None:
            if batch is batches[0] or perf_counter() < deadline:
                self._try(batch, deadline)

        workers.map(attempt, batches, "Searching")
        return self.best

    def _seconds(self, rooms: np.ndarray | int) -> float:
        """Roughly the time to try stems that have these rooms."""
        n, points = self.series.n_cases, float(self.series.lengths.sum())
        lost = 0 if self.rules.circular else np.minimum(n * rooms, points) / 2
        n_lengths = rooms - self.rules.shortest + 1
        sweeping = 2e-11 * (points - lost) * (rooms + 2 * n_lengths)
        ranking = n * n_lengths * (6e-9 + 2e-9 * self.rules.groups.shape[1])
        return float(np.sum(sweeping + ranking))

    def _batches(self, stems: np.ndarray) -> Iterator[np.ndarray]:
        """Cut stems into batches of one channel, each of about a second at most."""
        while len(stems):
            batch = stems[: _BATCH_BLOCKS * WIDTH]
            room = self.rooms[batch].max()
            each = self.series.n_cases * (room - self.rules.shortest + 1)
            count = min(_BATCH_DISTANCES / each, 1 / self._seconds(room))
            batch = batch[: max(1, int(count) // WIDTH) * WIDTH]
            same = self.channels[batch] == self.channels[batch[0]]
            batch = batch[np.logical_and.accumulate(same)]
            yield batch[np.argsort(-self.rooms[batch], kind="stable")]
            stems = stems[len(batch) :]

    def _try(self, batch: np.ndarray, deadline: float) -> None:
        spare = -len(batch) % WIDTH
        stems = np.append(batch, batch[:1].repeat(spare)).reshape(-1, WIDTH)
        rooms = np.append(self.rooms[batch], np.zeros(spare, int)).reshape(-1, WIDTH)
        shortfalls = self.sweep.shortfalls(
            self.channels[batch[0]], self.cases[stems], self.starts[stems], rooms,
            _ALONE,
        )  # fmt: skip
        to_beat = min(self.best.impurity, self.impurity.unsplit - 1)
        bounds = bound(
            shortfalls, self.rules.shortest, rooms, self.impurity, to_beat, _ALONE
        )

        to_beat = min(bounds.certain.min(), to_beat)
        hopeful = np.nonzero(bounds.impurity <= to_beat)
        impurity, gap, certain = (field[hopeful] for field in bounds)
        stems, lengths = stems[hopeful[::2]], hopeful[1] + self.rules.shortest
        queue, count = np.lexsort((stems, lengths, -gap, certain > to_beat)), 6
        # Flat shapelets of one length are all alike, so the first stands for them all.
        flat = np.flatnonzero(lengths <= self.flat_lengths[stems])
        flat = flat[np.lexsort((stems[flat], lengths[flat]))]
        queue = queue[~np.isin(queue, flat[1:][np.diff(lengths[flat]) == 0])]
        while True:
            best = self.best  # another thread may better it meanwhile
            ties = (impurity[queue] == best.impurity) & (-gap[queue] <= best.narrowness)
            queue = queue[ties | (impurity[queue] < best.impurity)]
            if not len(queue) or (count > 6 and perf_counter() > deadline):
                return
            self.settle(stems[queue[:count]], lengths[queue[:count]])
            most = max(7, _BATCH_DISTANCES // 16 // self.series.n_cases)
            queue, count = queue[count:], min(4 * count, most)

    def settle(self, stems: np.ndarray, lengths: np.ndarray) -> None:
        """Try these candidates by the shared distance."""
        places = self.cases[stems], self.channels[stems], self.starts[stems]
        shapelets = Shapelets.cut(self.series, *places, lengths)
        found = nearest(self.series, shapelets, self.rules.circular, _ALONE)[0]
        impurities, gaps, thresholds = self.impurity.best_cuts(found.T)
        columns = impurities, -gaps, lengths, *places, thresholds
        winner = np.lexsort(columns[::-1])[0]
        with self.lock:
            self.best = min(self.best, Split(*(c[winner].item() for c in columns)))
