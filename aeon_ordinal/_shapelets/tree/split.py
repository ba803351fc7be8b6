"""The search for one node's best split."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from aeon_ordinal._lanes import WIDTH
from aeon_ordinal._packed import Packed, spans
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.bounds import bound
from aeon_ordinal._shapelets.tree.impurity import Impurity
from aeon_ordinal._shapelets.tree.matching import nearest, stretched
from aeon_ordinal._shapelets.tree.sweep import Sweep
from aeon_ordinal._workers import Workers

_BATCH_BLOCKS = 64
_BATCH_DISTANCES = 2**22  # they stay in the cache
_MOST_DISTANCES = 2**26  # for one block of a sample: 256 MB
_LEAST_SAMPLE = 64  # stems; a sample gives up long shapelets to afford them
_LEAST_LENGTHS = 32
_SAMPLING_FRACTION = 0.8  # of a node's time; refining gets the rest


@dataclass(frozen=True)
class Rules:
    """What counts as a split, and what makes it good."""

    groups: np.ndarray
    shortest: int
    longest: int
    min_leaf: int = 1
    circular: bool = False
    stretches: tuple[float, ...] = ()  # splits are judged on such copies too
    weights: np.ndarray | None = None  # of the classes, as whole numbers


class Split(NamedTuple):
    """Of two splits, the lesser is the better."""

    impurity: int
    narrowness: float  # minus the gap at the threshold
    length: int
    case: int
    channel: int
    start: int
    threshold: float


class Clock:
    """Tells the real time, or adds up estimates of work so that seeds hold."""

    def __init__(self, real: bool) -> None:
        self.real, self.started, self.charged = real, perf_counter(), 0.0

    def __call__(self) -> float:
        return perf_counter() - self.started if self.real else self.charged


class SplitSearch:
    """Keeps the best split among the shapelets that start at the stems it has tried.

    Rough distances rule out nearly every candidate, and the shared distance settles
    the rest. So the result is that of trying them all by the shared distance.
    """

    def __init__(
        self,
        series: Packed,
        labels: np.ndarray,
        rules: Rules,
        clock: Clock,
        workers: Workers,
    ) -> None:
        self.series = stretched(series, rules.stretches, rules.circular)
        self.rules, self.clock, self.workers = rules, clock, workers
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
        self.untried = np.ones(len(rows), bool)
        self.progress: Callable[[float], object] = lambda seconds: None

    @property
    def exact_seconds(self) -> float:
        """Roughly the time to try every stem."""
        return self._seconds(self.rooms)

    def exact(self, deadline: float = np.inf) -> None:
        """Try every stem."""
        if len(self.rooms):
            self._prepare()
            # Stems of like room share a block, so that no lane idles.
            stems = np.lexsort((-self.rooms, self.channels))
            self._try_all(stems, deadline, np.inf)

    def sample(self, deadline: float, most: int, rng: np.random.Generator) -> None:
        """Try up to ``most`` random stems, then those around the best."""
        if not len(self.rooms):
            return
        seconds = max(deadline - self.clock(), 0)
        self._shorten(seconds)
        self._prepare()
        affordable = int(len(self.rooms) * seconds / self.exact_seconds)
        stems = rng.permutation(len(self.rooms))[: min(most, 4 * affordable + WIDTH)]
        # Each turn holds a few blocks of one channel.
        turn = WIDTH * np.clip(
            len(stems) // (32 * WIDTH * self.series.n_channels), 1, 8
        )
        stems = stems[np.argsort(self.channels[stems], kind="stable")]
        channels = self.channels[stems]
        place = np.arange(len(stems)) - np.searchsorted(channels, channels)
        shuffled = rng.permutation(self.series.n_channels)[channels]
        stems = stems[np.lexsort((shuffled, place // turn))]
        self._try_all(stems, deadline - (1 - _SAMPLING_FRACTION) * seconds, seconds / 4)
        before = None
        while self.best.length and self.best != before:
            before = self.best
            self._try_all(self._neighbours(), deadline, np.inf)
            if self.clock() > deadline:
                break

    def _shorten(self, seconds: float) -> None:
        longest = min(self.rooms.max(), _MOST_DISTANCES // WIDTH // self.series.n_cases)
        least = self.rules.shortest + _LEAST_LENGTHS
        while longest > least and self._seconds(longest) * _LEAST_SAMPLE > seconds:
            longest = longest * 3 // 4
        self.rooms = np.minimum(self.rooms, max(longest, least))

    def _neighbours(self) -> np.ndarray:
        """The untried stems among those nearest to the best."""
        best = self.best
        row = np.flatnonzero(
            (self.cases == best.case) & (self.channels == best.channel)
        )
        near = row[np.argsort(abs(self.starts[row] - best.start), kind="stable")]
        return near[: WIDTH + 1][self.untried[near[: WIDTH + 1]]]

    def _seconds(self, rooms: np.ndarray | int) -> float:
        """Roughly the time to try stems that have these rooms."""
        n, points = self.series.n_cases, float(self.series.lengths.sum())
        lost = 0 if self.rules.circular else np.minimum(n * rooms, points) / 2
        n_lengths = rooms - self.rules.shortest + 1
        sweeping = 2e-11 * (points - lost) * (rooms + 2 * n_lengths)
        ranking = n * n_lengths * (6e-9 + 2e-9 * self.rules.groups.shape[1])
        return float(np.sum(sweeping + ranking))

    def _prepare(self) -> None:
        rules, longest = self.rules, self.rooms.max()
        self.sweep = Sweep.of(self.series, rules.shortest, longest, rules.circular)

    def _try_all(self, stems: np.ndarray, deadline: float, seconds: float) -> None:
        for batch in self._batches(stems, seconds):
            self._try(batch, deadline)
            if self.clock() > deadline:
                break

    def _batches(self, stems: np.ndarray, seconds: float) -> Iterator[np.ndarray]:
        """Cut stems into batches of one channel, each of ``seconds`` at most."""
        while len(stems):
            batch = stems[: _BATCH_BLOCKS * WIDTH]
            room = self.rooms[batch].max()
            each = self.series.n_cases * (room - self.rules.shortest + 1)
            count = min(_BATCH_DISTANCES / each, min(seconds, 1) / self._seconds(room))
            batch = batch[: max(1, int(count) // WIDTH) * WIDTH]
            same = self.channels[batch] == self.channels[batch[0]]
            batch = batch[np.logical_and.accumulate(same)]
            yield batch[np.argsort(-self.rooms[batch], kind="stable")]
            stems = stems[len(batch) :]

    def _try(self, batch: np.ndarray, deadline: float) -> None:
        self.untried[batch] = False
        spare = -len(batch) % WIDTH
        stems = np.append(batch, batch[:1].repeat(spare)).reshape(-1, WIDTH)
        rooms = np.append(self.rooms[batch], np.zeros(spare, int)).reshape(-1, WIDTH)
        shortfalls = self.sweep.shortfalls(
            self.channels[batch[0]], self.cases[stems], self.starts[stems], rooms,
            self.workers,
        )  # fmt: skip
        to_beat = min(self.best.impurity, self.impurity.unsplit - 1)
        bounds = bound(
            shortfalls, self.rules.shortest, rooms, self.impurity, to_beat, self.workers
        )
        # Reading the series costs about as much as one more block does.
        self.clock.charged += WIDTH * self._seconds(np.r_[rooms.max(), rooms[:, 0]])
        self.progress(self._seconds(self.rooms[batch]))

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
            ties = (impurity[queue] == self.best.impurity) & (
                -gap[queue] <= self.best.narrowness
            )
            queue = queue[ties | (impurity[queue] < self.best.impurity)]
            if not len(queue) or (count > 6 and self.clock() > deadline):
                return
            self.settle(stems[queue[:count]], lengths[queue[:count]])
            most = max(7, _BATCH_DISTANCES // 16 // self.series.n_cases)
            queue, count = queue[count:], min(4 * count, most)

    def settle(self, stems: np.ndarray, lengths: np.ndarray) -> None:
        """Try these candidates by the shared distance."""
        places = self.cases[stems], self.channels[stems], self.starts[stems]
        shapelets = Shapelets.cut(self.series, *places, lengths)
        found = nearest(self.series, shapelets, self.rules.circular, self.workers)[0]
        impurities, gaps, thresholds = self.impurity.best_cuts(found.T)
        columns = impurities, -gaps, lengths, *places, thresholds
        winner = np.lexsort(columns[::-1])[0]
        self.best = min(self.best, Split(*(c[winner].item() for c in columns)))
        points = self.series.lengths.sum()
        self.clock.charged += 2e-11 * points * lengths.sum() + 2e-7 * found.size
