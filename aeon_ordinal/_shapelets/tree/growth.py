"""Growing a tree, cross-validating it and pruning it."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np
from tqdm import tqdm

from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.impurity import Impurity
from aeon_ordinal._shapelets.tree.margin import MarginSearch
from aeon_ordinal._shapelets.tree.matching import nearest
from aeon_ordinal._shapelets.tree.pool import Pool
from aeon_ordinal._shapelets.tree.shrinkage import (
    HeldOut,
    calibrated_proba,
    merge_alike,
)
from aeon_ordinal._shapelets.tree.split import SplitSearch
from aeon_ordinal._shapelets.tree.structure import Question, Rules, Tree
from aeon_ordinal._workers import Workers, one_blas_thread
from aeon_ordinal.learners._folds import Folds

# For each search: its pool's size, and the share of a time limit that goes to the pool
# and cross-validation. The exact search needs them only for its probabilities.
SEARCHES = {"auto": (1.0, 0.8), "exact": (0.125, 0.2), "random": (0.125, 0.8)}

type _Search = Callable[[np.ndarray], Question | None]


@dataclass
class Grower:
    """Grows trees on one training set, level by level."""

    series: Packed
    labels: np.ndarray
    rules: Rules
    search: str
    kinds: Sequence[str]
    seconds: float
    rng: np.random.Generator
    workers: Workers

    def __post_init__(self) -> None:
        self.started, self.threads = perf_counter(), Workers(self.workers.n_jobs)

    def fit(self, folds: Folds, weights: np.ndarray) -> tuple[Tree, np.ndarray]:
        """Return the tree and its (node, class) probabilities."""
        effort, share = SEARCHES[self.search]
        everything = np.arange(len(self.labels))
        with one_blas_thread():
            pool = Pool.draw(
                self.series, self.rules, self.kinds, effort, self._after(share / 2),
                self.rng, self.workers,
            )  # fmt: skip
            trials = self._cross_validate(pool, folds.tests, self._after(share))
            is_exact = self.search == "exact"
            search = self._exact if is_exact else self._margins(pool, everything)
            counts, questions = self._grow(everything, search, self._after(1))
        tree = Tree.of(counts, questions, self.series, self.rules.circular)
        units = folds.units if folds.grouped else None
        proba = calibrated_proba(tree.nodes, trials, self.labels, weights, units)
        return (tree, proba) if is_exact else self._prune(tree, questions, proba)

    def exact_search(self, cases: np.ndarray) -> SplitSearch:
        return SplitSearch(self.series.take(cases), self.labels[cases], self.rules)

    def _after(self, share: float) -> float:
        return self.started + share * self.seconds

    def _margins(self, pool: Pool, training: np.ndarray) -> _Search:
        own = pool.of_cases(training)
        return MarginSearch(
            own, self.labels, training, self.rules, self.rng, self.threads
        )

    def _exact(self, cases: np.ndarray) -> Question | None:
        search = self.exact_search(cases)
        best = search.run(self.workers, self._after(1))
        place = cases[best.case], best.channel, best.start, best.length
        return Question(*place, best.threshold) if best.length else None

    def _cross_validate(
        self, pool: Pool, tests: list[np.ndarray], deadline: float
    ) -> list[HeldOut]:
        trials: list[HeldOut] = []
        for test in tqdm(tests, "Folds", leave=False, disable=not self.workers.verbose):
            training, held, now = *map(np.flatnonzero, (~test, test)), perf_counter()
            until = now + (deadline - now) / (len(tests) - len(trials))
            grown = self._grow(training, self._margins(pool, training), until)
            tree = Tree.of(*grown, self.series, self.rules.circular)
            leaves = tree.leaves(self.series.take(held), self.threads)
            trials.append(HeldOut(tree.nodes, held, leaves))
        return trials

    def _grow(
        self, training: np.ndarray, search: _Search, deadline: float
    ) -> tuple[np.ndarray, list[Question | None]]:
        """Return each node's class counts and question. The root is always tried."""
        waiting = deque([(training, 0)])
        counts: list[np.ndarray] = []
        questions: list[Question | None] = []
        while waiting:
            cases, depth = waiting.popleft()
            counts.append(np.bincount(self.labels[cases], None, len(self.rules.groups)))
            questions.append(None)
            is_open = (
                len(cases) >= 2 * self.rules.min_leaf
                and np.ptp(self.labels[cases]) > 0
                and depth < self.rules.max_depth
                and (not depth or perf_counter() < deadline)
            )
            if not is_open or not (question := search(cases)):
                continue
            near = self._is_near(cases, question)
            if min(near.sum(), (~near).sum()) >= self.rules.min_leaf:
                questions[-1] = question._replace(score=self._gain(cases, near))
                waiting += (cases[near], depth + 1), (cases[~near], depth + 1)
        return np.array(counts), questions

    def _is_near(self, cases: np.ndarray, question: Question) -> np.ndarray:
        shapelet = Shapelets.cut(self.series, *np.array(question[:4])[:, None])
        distances, _ = nearest(
            self.series.take(cases), shapelet, self.rules.circular, self.threads,
            question.kind, question.lag,
        )  # fmt: skip
        return distances[:, 0] <= question.threshold

    def _gain(self, cases: np.ndarray, near: np.ndarray) -> float:
        groups, weights = self.rules.groups, self.rules.weights
        return Impurity.of(self.labels[cases], groups, weights=weights).gain(near)

    def _prune(
        self, tree: Tree, questions: list[Question | None], proba: np.ndarray
    ) -> tuple[Tree, np.ndarray]:
        nodes = tree.nodes
        is_split, proba = merge_alike(nodes, proba)
        kept = np.sort(np.r_[0, nodes["left"][is_split], nodes["right"][is_split]])
        asked = [questions[node] if is_split[node] else None for node in kept]
        pruned = Tree.of(nodes["counts"][kept], asked, self.series, tree.circular)
        return pruned, proba[kept]
