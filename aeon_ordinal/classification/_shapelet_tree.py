"""The shapelet tree."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from aeon_ordinal._packed import Packed
from aeon_ordinal._params import check_choice, check_count, draw_seed, workers_of
from aeon_ordinal._series import clean, pack
from aeon_ordinal._shapelets.cdcover import WordIndex
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.growth import SEARCHES, Grower
from aeon_ordinal._shapelets.tree.impurity import (
    each_boundary,
    each_class,
    whole_weights,
)
from aeon_ordinal._shapelets.tree.matching import KINDS
from aeon_ordinal._shapelets.tree.structure import Rules, Tree
from aeon_ordinal._typing import (
    ClassWeight,
    Collection,
    Order,
    Params,
    Seed,
    SeriesLike,
)
from aeon_ordinal.classification._base import BaseOrdinalClassifier
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.classification._tree_explanation import (
    Step,
    TreeExplanation,
    TreeShapelet,
)
from aeon_ordinal.labels._targets import case_weights
from aeon_ordinal.learners._folds import make_folds
from aeon_ordinal.transformations import SAX
from aeon_ordinal.transformations._shapelet import (
    MOST_EXACT_SECONDS,
    build_shapelets,
    check_time_limit,
    describe_words,
)


class ShapeletTreeClassifier(BaseOrdinalClassifier):
    """A decision tree that asks, at each node, whether a series holds a shape.

    A node measures the distance from its shapelet to the nearest window of a series,
    and compares it with a threshold. Probabilities are calibrated by cross-validation.
    Classes are nominal unless ``order`` is given or ``y`` is an ordered Categorical.

    Parameters
    ----------
    search : {"auto", "exact", "random"}, default="auto"
        ``"auto"`` draws up to 12,000 candidates, prefers those that part the classes
        by a wide margin, and prunes the tree. ``"random"`` does the same with an eighth
        as many. ``"exact"`` is Ye and Keogh's search: each node gets the subsequence of
        its cases that has the greatest gain.
    criterion : {"auto", "entropy", "ordinal"}, default="auto"
        What a split should reduce. ``"ordinal"`` is the mean entropy of "above grade
        k", which keeps near grades together. ``"auto"`` uses it if there is an
        order and ``"entropy"`` if not.
    min_length, max_length : int, default=3 and None
        Bounds on a shapelet's length, in time points.
    max_depth : int, optional
        The most tests on any path.
    min_samples_leaf : int, default=1
        The fewest training cases in a leaf.
    circular : bool, default=False
        Whether series are closed outlines, so that a match may wrap past the end.
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    cost : {"absolute", "squared", "zero_one"} or matrix, optional
        What a leaf's class minimises, in expectation: by default ``"absolute"`` with
        an order, and ``"zero_one"`` without. A matrix is indexed ``[true, predicted]``,
        following ``order_`` or else ``classes_``. It can be changed after fitting.
    time_limit_in_minutes : float, optional
        Time for the whole fit. A seed does not reproduce a search that it cuts.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    random_state : int, RandomState or None
        The seed of the sampling. The exact search needs none.
    verbose : bool, default=False
        Whether to show progress.
    stretch : float, optional
        Judge each split also on copies of the cases that are longer and shorter by this
        share. It suits classes whose shapes come at different speeds.
    class_weight : dict or "balanced", optional
        Weights of the classes, in the gain of a split and in a leaf's probabilities.
    kinds : sequence of {"normalised", "raw", "slope"}, optional
        The distances that a node may use. ``"normalised"`` compares shapes whatever
        their level and size, ``"raw"`` compares the values, and ``"slope"`` compares
        their changes. By default all three; the exact search has only the first.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of ``predict_proba`` follow it.
    order_ : ndarray
        The grades, lowest first. A nominal tree has none.
    shapelets_ : list of TreeShapelet
        One for each split, root first. ``score`` is the split's gain in bits, on the
        training cases that reach it.
    tree_ : dict of ndarray
        By node, the root first: the children ``"left"`` (distance <= threshold) and
        ``"right"``, and the index of the ``"shapelet"``, all -1 at a leaf; the
        ``"threshold"``; the training ``"counts"`` of each of ``classes_``; and the
        ``"prediction"``, as an index into ``classes_``.

    References
    ----------
    Ye and Keogh, "Time series shapelets: a new primitive for data mining", KDD 2009.

    Examples
    --------
    >>> from aeon.datasets import load_classification
    >>> X, y = load_classification("GunPoint", "train")
    >>> tree = ShapeletTreeClassifier(random_state=0).fit(X, y)
    >>> tree.score(X, y) > 0.95
    True
    >>> tree.explain(X[:1])[0].steps[0].shapelet
    0
    """

    _tags = {
        "algorithm_type": "shapelet",
        "capability:contractable": True,
        "capability:multithreading": True,
    }
    _needs_order = False

    def __init__(
        self,
        search: str = "auto",
        criterion: str = "auto",
        min_length: int = 3,
        max_length: int | None = None,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        circular: bool = False,
        order: Order = None,
        cost: str | ArrayLike | None = None,
        time_limit_in_minutes: float | None = None,
        n_jobs: int = 1,
        random_state: Seed = None,
        verbose: bool = False,
        stretch: float | None = None,
        class_weight: ClassWeight = None,
        kinds: Sequence[str] | None = None,
    ) -> None:
        self.search = search
        self.criterion = criterion
        self.min_length = min_length
        self.max_length = max_length
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.circular = circular
        self.order = order
        self.cost = cost
        self.time_limit_in_minutes = time_limit_in_minutes
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.stretch = stretch
        self.class_weight = class_weight
        self.kinds = kinds
        super().__init__()

    @property
    def shapelets_(self) -> list[TreeShapelet]:
        self._check_is_fitted()
        return build_shapelets(self._bank["values"], self._records, TreeShapelet)

    @property
    def tree_(self) -> dict[str, np.ndarray]:
        self._check_is_fitted()
        return self._nodes | {"prediction": self._predictions()}

    def distances(self, X: SeriesLike) -> np.ndarray:
        """Return the (case, shapelet) distances to all of ``shapelets_``."""
        series, tree = pack(clean(self, X)), self._tree()
        distances = np.empty((series.n_cases, len(tree.bank.lengths)))
        for s, column in enumerate(distances.T):
            column[:] = tree.match(s, series, workers_of(self))[0]
        return distances

    def explain(self, X: SeriesLike) -> list[TreeExplanation]:
        """Return each case's path: the shapelets, where they match, and how closely."""
        cases = clean(self, X)
        paths: list[list[Step]] = [[] for _ in cases]
        leaves = np.zeros(len(cases), np.intp)
        visits = self._tree().walk(pack(cases), workers_of(self))
        for node, reached, distances, starts, children in visits:
            s, limit = (
                self._nodes[key][node].item() for key in ("shapelet", "threshold")
            )
            channel, length, kind = (
                self._records[k][s].item() for k in ("channel", "length", "kind")
            )
            leaves[reached] = children
            matches = zip(reached, starts.tolist(), distances.tolist(), strict=True)
            for case, start, distance in matches:
                step = s, channel, start, length, distance, limit, distance <= limit
                paths[case].append(Step(*step, kind))
        decisions = self.classes_[self._predictions()].tolist()
        proba = self._by_class(self._proba[leaves])
        named = Terms.of_cases(self, X, len(cases))
        return [
            TreeExplanation(case.copy(), decisions[leaf], chances, tuple(path), terms)
            for case, leaf, chances, path, terms in zip(
                cases, leaves, proba, paths, named, strict=True
            )
        ]

    def rank_shapelets(self) -> pd.DataFrame:
        """List the shapelets, most important first.

        A shapelet's ``importance`` is its share of the tree's gain: the gain of its
        split times the weight of the training cases that reach it. ``shapelet`` indexes
        ``shapelets_``, and the other columns locate it in the training data.
        """
        self._check_is_fitted()
        counts = self._nodes["counts"]
        weights = (self._proba[0] * counts[0].sum() / counts[0]).round(9)
        reached = counts[self._nodes["shapelet"] >= 0] @ weights
        gains = reached * self._records["score"]
        place = {k: self._records[k] for k in ("case", "channel", "start", "length")}
        table = pd.DataFrame(
            {
                "shapelet": np.arange(len(gains)),
                **place,
                "importance": gains / (gains.sum() or 1),
            }
        )
        return table.sort_values(
            "importance", ascending=False, kind="stable", ignore_index=True
        )

    def _fit_groups(
        self, X: Collection, y: np.ndarray, groups: np.ndarray | None
    ) -> None:
        series, scale = pack(X), self._scale()
        labels, weights = np.searchsorted(self.classes_, y), np.empty(self.n_classes_)
        weights[labels] = case_weights(self.class_weight, scale.ranks, y)
        grower = self._grower(series, labels, weights)
        folds = make_folds(self._sketch(X), self._strata(y), groups)
        tree, self._proba = grower.fit(folds, weights)
        self._nodes, self._bank, found = tree.nodes, tree.bank._asdict(), tree.records
        places = [found[name] for name in ("case", "channel", "start", "length")]
        index = WordIndex(SAX().fit(X)._symbolise(X), scale.ranks(y), len(scale))
        self._records = found | describe_words(index, *places)

    def _predict(self, X: Collection) -> np.ndarray:
        return self.classes_[self._predictions()[self._leaves(X)]]

    def _predict_proba(self, X: Collection) -> np.ndarray:
        return self._proba[self._leaves(X)]

    def _predictions(self) -> np.ndarray:
        """Each node's class under the present ``cost``, as an index."""
        return np.searchsorted(self.classes_, self._decide(self._proba))

    def _leaves(self, X: Collection) -> np.ndarray:
        return self._tree().leaves(pack(X), workers_of(self))

    def _tree(self) -> Tree:
        bank = Shapelets(**self._bank)
        return Tree(self._nodes, self._records, bank, bool(self.circular))

    def _grower(
        self, series: Packed, labels: np.ndarray, weights: np.ndarray
    ) -> Grower:
        check_choice(self.search, "search", SEARCHES)
        rules = self._rules(int(series.lengths.max()), weights)
        # An exact tree samples only to calibrate, and is the same on every run.
        seed = 0 if self.search == "exact" else draw_seed(self.random_state)
        grower = Grower(
            series, labels, rules, self.search, self._kinds(),
            check_time_limit(self.time_limit_in_minutes),
            np.random.default_rng(seed), workers_of(self),
        )  # fmt: skip
        if self.search == "exact":
            needed = grower.exact_search(np.arange(len(labels))).exact_seconds
            if needed > min(grower.seconds, MOST_EXACT_SECONDS):
                raise ValueError(
                    f"An exact search of the root would take about {needed:,.1f} s. "
                    f"Its limit is {MOST_EXACT_SECONDS} s, or time_limit_in_minutes. "
                    "Use search='auto', or narrow min_length and max_length."
                )
        return grower

    def _rules(self, longest: int, weights: np.ndarray) -> Rules:
        shortest = check_count(self.min_length, "min_length")
        if shortest > longest:
            raise ValueError(
                f"No shapelet fits min_length={shortest}, as the longest series has "
                f"{longest} points. Lower min_length."
            )
        if self.max_length is not None:
            longest = min(longest, check_count(self.max_length, "max_length", shortest))
        if not isinstance(self.circular, bool | np.bool_):
            raise TypeError(f"circular must be True or False; got {self.circular!r}.")
        min_leaf = check_count(self.min_samples_leaf, "min_samples_leaf")
        depth = self.max_depth
        return Rules(
            self._groups(),
            shortest,
            longest,
            min_leaf,
            bool(self.circular),
            self._stretches(),
            whole_weights(weights),
            np.inf if depth is None else check_count(depth, "max_depth"),
        )

    def _kinds(self) -> list[str]:
        allowed = ["normalised"] if self.search == "exact" else list(KINDS)
        kinds = allowed if self.kinds is None else np.ravel(self.kinds).tolist()
        if not kinds or not all(kind in allowed for kind in kinds):
            raise ValueError(
                f"With search={self.search!r}, kinds must list one or more of "
                f"{allowed}; got {self.kinds!r}."
            )
        return [kind for kind in allowed if kind in kinds]

    def _stretches(self) -> tuple[float, ...]:
        stretch = 0 if self.stretch is None else self.stretch
        if not 0 <= check_scalar(stretch, "stretch", Real) < 1:
            raise ValueError(f"stretch must be at least 0 and below 1; got {stretch}.")
        return (1 - stretch, 1 + stretch) if stretch else ()

    def _groups(self) -> np.ndarray:
        check_choice(self.criterion, "criterion", ("auto", "entropy", "ordinal"))
        if self.criterion == "ordinal":
            self._require_order("criterion='ordinal'")
        if self.criterion == "entropy" or not hasattr(self, "order_"):
            return each_class(self.n_classes_)
        return each_boundary(self._scale().ranks(self.classes_))

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> Params | list[Params]:
        if parameter_set == "contracting":
            return {"time_limit_in_minutes": 5}
        return [{}, {"search": "random", "circular": True, "max_depth": 2}]
