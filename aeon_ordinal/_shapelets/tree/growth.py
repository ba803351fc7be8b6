"""Growing a tree, and walking cases down it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.impurity import Impurity
from aeon_ordinal._shapelets.tree.matching import nearest
from aeon_ordinal._shapelets.tree.split import Clock, Rules, SplitSearch
from aeon_ordinal._workers import Workers

_DEFAULT_SECONDS = 24  # of estimated work, for the whole tree
_LEVELS_AHEAD = 4  # a level gets this fraction of the time that is left
_RANDOM_STEMS = 256
_FOUND = {"case": int, "channel": int, "start": int, "length": int, "score": float}


@dataclass
class Grower:
    """Grows a tree level by level, sharing its time among the nodes."""

    series: Packed
    labels: np.ndarray
    rules: Rules
    search: str
    max_depth: float
    seconds: float
    rng: np.random.Generator
    workers: Workers

    def __post_init__(self) -> None:
        self.clock = Clock(real=self.seconds < np.inf)
        self.threads = Workers(self.workers.n_jobs)

    def search_of(self, cases: np.ndarray) -> SplitSearch:
        series, labels = self.series.take(cases), self.labels[cases]
        return SplitSearch(series, labels, self.rules, self.clock, self.threads)

    def grow(self) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """Return arrays by node, and arrays by shapelet."""
        waiting = deque([(np.arange(len(self.labels)), 0)])
        counts: list[np.ndarray] = []
        inner: dict[int, float] = {}
        found = []
        while waiting:
            n_waiting = sum(len(cases) for cases, _ in waiting if self._is_open(cases))
            cases, depth = waiting.popleft()
            counts.append(np.bincount(self.labels[cases], None, len(self.rules.groups)))
            in_time = not depth or self.clock() < self.seconds
            if not (self._is_open(cases) and depth < self.max_depth and in_time):
                continue
            search = self.search_of(cases)
            levels = min(_LEVELS_AHEAD, self.max_depth - depth)
            self._run(search, len(cases) / n_waiting / levels, len(counts) - 1)
            if (best := search.best).length:
                place = cases[best.case], best.channel, best.start, best.length
                near = self._is_near(cases, place, best.threshold)
                groups, weights = self.rules.groups, self.rules.weights
                gain = Impurity.of(self.labels[cases], groups, weights=weights).gain(
                    near
                )
                found.append((*place, gain))
                inner[len(counts) - 1] = best.threshold
                waiting += (cases[near], depth + 1), (cases[~near], depth + 1)
        table = np.array(found, list(_FOUND.items()))
        return _link(counts, inner), {name: table[name].copy() for name in _FOUND}

    def _is_near(self, cases: np.ndarray, place: tuple, threshold: float) -> np.ndarray:
        shapelet = Shapelets.cut(self.series, *np.array(place)[:, None])
        series, circular = self.series.take(cases), self.rules.circular
        return nearest(series, shapelet, circular, self.threads)[0][:, 0] <= threshold

    def _is_open(self, cases: np.ndarray) -> bool:
        return len(cases) >= 2 * self.rules.min_leaf and np.ptp(self.labels[cases]) > 0

    def _run(self, search: SplitSearch, fraction: float, node: int) -> None:
        now, needed = self.clock(), search.exact_seconds
        budget = self.seconds if self.clock.real else _DEFAULT_SECONDS
        seconds = fraction * max(budget - now, 0)
        is_quick = self.search == "auto" and needed <= max(seconds, 0.01)
        with tqdm(
            desc=f"Node {node}",
            total=needed if is_quick or self.search == "exact" else None,
            bar_format="{l_bar}{bar}| {elapsed}",
            leave=False,
            disable=not self.workers.verbose,
        ) as bar:
            search.progress = lambda done: bar.update(min(done, bar.total - bar.n))
            if self.search == "exact":
                search.exact(self.seconds)
            elif is_quick:
                # Masses of tied distances can take far longer than the estimate.
                search.exact(min(now + 2 * seconds + 0.1, self.seconds))
            else:
                bar.total = min(needed, seconds)
                most = _RANDOM_STEMS if self.search == "random" else len(search.rooms)
                search.sample(now + seconds, most, self.rng)


def _link(counts: list[np.ndarray], inner: dict[int, float]) -> dict[str, np.ndarray]:
    """Level by level, the children of the k-th inner node are 2k + 1 and 2k + 2."""
    shapelet, threshold = np.full(len(counts), -1), np.full(len(counts), np.nan)
    shapelet[list(inner)] = np.arange(len(inner))
    threshold[list(inner)] = list(inner.values())
    return {
        "left": np.where(shapelet < 0, -1, 2 * shapelet + 1),
        "right": np.where(shapelet < 0, -1, 2 * shapelet + 2),
        "shapelet": shapelet,
        "threshold": threshold,
        "counts": np.array(counts),
    }


def smoothed_proba(tree: dict[str, np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Each node's class probabilities, smoothed by one case like its parent."""
    counts = tree["counts"] * weights
    proba = counts / counts[0].sum()
    for parent in np.flatnonzero(tree["left"] >= 0):
        for node in tree["left"][parent], tree["right"][parent]:
            proba[node] = (counts[node] + proba[parent]) / (counts[node].sum() + 1)
    return proba


class Visit(NamedTuple):
    """The cases that reach an inner node, and how its shapelet matches them."""

    node: int
    cases: np.ndarray
    distances: np.ndarray
    starts: np.ndarray
    children: np.ndarray


def walk(
    tree: dict[str, np.ndarray],
    bank: Shapelets,
    series: Packed,
    circular: bool,
    workers: Workers,
) -> Iterator[Visit]:
    """Visit inner nodes, parents first, matching only the cases that reach each."""
    ends = np.cumsum(bank.lengths)
    waiting = deque([(0, np.arange(series.n_cases))])
    while waiting:
        node, cases = waiting.popleft()
        if (s := tree["shapelet"][node]) < 0 or not len(cases):
            continue
        values = bank.values[ends[s] - bank.lengths[s] : ends[s]]
        shapelet = Shapelets(values, *(field[s : s + 1] for field in bank[1:]))
        here = series.take(cases) if node else series
        distances, starts = (
            a[:, 0] for a in nearest(here, shapelet, circular, workers)
        )
        near = distances <= tree["threshold"][node]
        left, right = tree["left"][node], tree["right"][node]
        yield Visit(node, cases, distances, starts, np.where(near, left, right))
        waiting += (left, cases[near]), (right, cases[~near])
