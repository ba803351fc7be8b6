"""What a tree is made of, and how cases walk down it."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.matching import nearest
from aeon_ordinal._workers import Workers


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
    max_depth: float = np.inf


class Question(NamedTuple):
    """Is a series within a threshold of the shapelet at this place?"""

    case: int
    channel: int
    start: int
    length: int
    threshold: float
    kind: str = "normalised"
    lag: int = 0
    score: float = 0.0


class Visit(NamedTuple):
    """The cases that reach an inner node, and how its shapelet matches them."""

    node: int
    cases: np.ndarray
    distances: np.ndarray
    starts: np.ndarray
    children: np.ndarray


class Tree(NamedTuple):
    """Arrays by node, level by level, and arrays by shapelet."""

    nodes: dict[str, np.ndarray]
    records: dict[str, np.ndarray]
    bank: Shapelets
    circular: bool

    @classmethod
    def of(
        cls,
        counts: np.ndarray,
        questions: Sequence[Question | None],
        series: Packed,
        circular: bool,
    ) -> Self:
        """Link nodes: the children of the k-th inner node are 2k + 1 and 2k + 2."""
        asked = [question for question in questions if question]
        records = {
            name: np.array([getattr(question, name) for question in asked], dtype)
            for name, dtype in Question.__annotations__.items()
        }
        is_inner = np.array([bool(question) for question in questions])
        shapelet = np.where(is_inner, is_inner.cumsum() - 1, -1)
        threshold = np.full(len(counts), np.nan)
        threshold[is_inner] = records.pop("threshold")
        nodes = {
            "left": np.where(is_inner, 2 * shapelet + 1, -1),
            "right": np.where(is_inner, 2 * shapelet + 2, -1),
            "shapelet": shapelet,
            "threshold": threshold,
            "counts": counts,
        }
        places = (records[name] for name in Question._fields[:4])
        return cls(nodes, records, Shapelets.cut(series, *places), circular)

    def match(
        self, s: int, series: Packed, workers: Workers
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each case's distance to shapelet ``s``, and where its match starts."""
        values, *fields = self.bank
        own = values[self.bank.lengths[:s].sum() :][: self.bank.lengths[s]]
        shapelet = Shapelets(own, *(field[s : s + 1] for field in fields))
        kind, lag = self.records["kind"][s], self.records["lag"][s]
        distances, starts = nearest(series, shapelet, self.circular, workers, kind, lag)
        return distances[:, 0], starts[:, 0]

    def walk(self, series: Packed, workers: Workers) -> Iterator[Visit]:
        """Visit inner nodes, parents first, matching only the cases that reach each."""
        waiting = deque([(0, np.arange(series.n_cases))])
        while waiting:
            node, cases = waiting.popleft()
            if (s := self.nodes["shapelet"][node]) < 0 or not len(cases):
                continue
            here = series.take(cases) if node else series
            distances, starts = self.match(s, here, workers)
            near = distances <= self.nodes["threshold"][node]
            left, right = self.nodes["left"][node], self.nodes["right"][node]
            yield Visit(node, cases, distances, starts, np.where(near, left, right))
            waiting += (left, cases[near]), (right, cases[~near])

    def leaves(self, series: Packed, workers: Workers) -> np.ndarray:
        """Return the leaf that each case reaches."""
        leaves = np.zeros(series.n_cases, np.intp)
        for visit in self.walk(series, workers):
            leaves[visit.cases] = visit.children
        return leaves
