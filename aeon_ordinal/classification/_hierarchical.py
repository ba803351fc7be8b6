"""The hierarchical classifier."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils import gen_batches

from aeon_ordinal._features.views import fit_view, tabulate_all
from aeon_ordinal._hierarchy import forks, ridge
from aeon_ordinal._params import check_choice, clone_seeded, draw_seed, workers_of
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection
from aeon_ordinal._workers import one_blas_thread
from aeon_ordinal.classification import _hierarchy_input as inputs
from aeon_ordinal.classification._base import BaseDecidingClassifier

_BATCH = 4096  # cases whose features are in memory at once, when predicting


class HierarchicalClassifier(BaseDecidingClassifier):
    """Classify series or table rows whose classes form a tree.

    Features are made once. At each parent a local model shares the probability among
    the children, and the parent itself if it is a label.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        The local model. By default, a linear one that is tuned and calibrated by
        leave-one-out. One with no ``predict_proba`` is taken to be certain.
    hierarchy : LabelTree, dict or str, optional
        The tree, ``{child: parent}``, or the separator of labels that are paths. By
        default the classes are flat.
    transformer : aeon collection transformer or "passthrough", optional
        What makes the features; by default, dilated shapelets. With
        ``"passthrough"``, ``X`` is a table and its columns are the features.
    selector : feature selector, optional
        Fitted once, on all the classes. If it has a ``hierarchy`` of ``None``, it is
        given this one.
    n_jobs : int, default=1
        Threads for the default features and the local models; -1 for all.
    random_state : int, RandomState or None
        The seed, also of ``estimator``, ``transformer`` and ``selector``.
    cost : {"zero_one", "tree"}, default="zero_one"
        Whether ``predict`` picks the most probable class, or the one with the least
        expected tree-induced error.
    confidence : float, optional
        ``predict`` backs off to the deepest ancestor that is at least this probable,
        which need not be in ``classes_``; failing that, to the likeliest top-level one.
        To ``score``, backing off is a miss.
    targets : {"children", "classes"}, default="children"
        What a local model learns to tell apart. With ``"classes"`` it learns all those
        below it, and sums them by child: slower, but better where a linear model
        cannot separate the groups.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    classes_ : ndarray
        The training labels, sorted. The columns of ``predict_proba`` follow it.
    hierarchy_ : LabelTree
        The tree. The columns of ``predict_node_proba`` follow its ``nodes``.
    transformer_, selector_ : estimator
        The fitted copies of ``transformer`` and ``selector``, if they were given.

    Examples
    --------
    >>> from aeon.datasets import load_basic_motions
    >>> X, y = load_basic_motions("train")
    >>> tree = {"standing": None, "moving": None, "badminton": "moving"}
    >>> tree |= {"on foot": "moving", "walking": "on foot", "running": "on foot"}
    >>> model = HierarchicalClassifier(hierarchy=tree, random_state=0).fit(X, y)
    >>> model.predict(X[10:11]).tolist()
    ['running']
    >>> model.predict_node_proba(X[10:11], ["standing", "moving"]).round(1)
    array([[0., 1.]])
    """

    _tags = {"algorithm_type": "shapelet", "capability:multithreading": True}

    def __init__(
        self,
        estimator: Any = None,
        hierarchy: Any = None,
        transformer: Any = None,
        selector: Any = None,
        n_jobs: int = 1,
        random_state: Any = None,
        cost: str = "zero_one",
        confidence: float | None = None,
        targets: str = "children",
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.hierarchy = hierarchy
        self.transformer = transformer
        self.selector = selector
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.cost = cost
        self.confidence = confidence
        self.targets = targets
        self.verbose = verbose
        super().__init__()

    def predict_node_proba(self, X: Any, nodes: Any = None) -> np.ndarray:
        """Return the probability that each case is at or below each node.

        The columns follow ``nodes``, which is ``hierarchy_.nodes`` by default.
        """
        proba = self.predict_proba(X)
        mass = forks.node_proba(self.hierarchy_, self._places, proba)
        if nodes is None:
            return mass
        return mass[:, self.hierarchy_.index(np.array(nodes, object, ndmin=1))]

    def _preprocess_collection(self, X: Any, store_metadata: bool = True) -> Collection:
        if self.transformer != "passthrough":
            return super()._preprocess_collection(X, store_metadata)
        # Columns are not times, so no gap is bridged and no padding is dropped.
        cases = inputs.check_columns(self, X, store_metadata)
        if store_metadata:
            self.metadata_ = {"n_cases": len(cases), "n_channels": cases.shape[1]}
        return cases

    def _check_y(self, y: Any, n_cases: int, update_classes: bool = True) -> np.ndarray:
        if not update_classes:  # from score
            return np.asarray(y)
        self._check_settings()
        self.hierarchy_, labels = inputs.check_classes(y, self.hierarchy, n_cases)
        self.classes_ = np.unique(labels)
        self.n_classes_ = len(self.classes_)
        self._places = self.hierarchy_.index(self.classes_)
        return labels

    def _fit(self, X: Collection, y: np.ndarray) -> None:
        seed = None if self.random_state is None else draw_seed(self.random_state)
        table = self._fit_features(X, y, seed)
        columns = np.searchsorted(self.classes_, y)

        def fit_fork(fork: forks.Fork) -> forks.Fork:
            cases = np.isin(columns, fork["classes"])
            codes = np.searchsorted(fork["classes"], columns[cases])
            if self.targets == "children":
                codes = fork["branches"][codes]
            if self.estimator is None:
                return fork | {"model": ridge.fit_local_ridge(table[cases], codes)}
            model = clone_seeded(self.estimator, seed)
            with forks.naming(self.hierarchy_, fork):
                return fork | {"model": model.fit(table[cases], codes)}

        found = forks.find_forks(self.hierarchy_, self._places)
        with one_blas_thread():
            self._forks = workers_of(self).map(fit_fork, found, "Learning")

    def _fit_features(
        self, X: Collection, y: np.ndarray, seed: int | None
    ) -> np.ndarray:
        if self.transformer is None:
            # With one rank for all, no order of the classes sways the shapelets.
            ranks, rng = np.zeros(len(y), int), np.random.default_rng(seed)
            self._view, table = fit_view(
                "dilated", pack(X), ranks, rng, workers_of(self)
            )
        elif self.transformer == "passthrough":
            table = np.reshape(X, (len(X), -1))
        else:
            self.transformer_ = inputs.copy_part(
                self.transformer, seed, self.hierarchy_
            )
            table = inputs.check_features(self.transformer_.fit_transform(X, y), len(y))
        self._width = table.shape[1]
        if self.selector is not None:
            self.selector_ = inputs.copy_part(self.selector, seed, self.hierarchy_)
            table = np.asarray(self.selector_.fit(table, y).transform(table))
        if self.estimator is None and self.transformer is not None:
            self._scaling = ridge.fit_scaling(table)
        return self._scaled(table)

    def _features(self, X: Collection) -> np.ndarray:
        if hasattr(self, "_view"):
            table = tabulate_all(self._view, pack(X), workers_of(self))
        elif hasattr(self, "transformer_"):
            table = inputs.check_features(self.transformer_.transform(X), len(X))
        else:
            table = np.reshape(X, (len(X), -1))
        if table.shape[1] != self._width:
            raise ValueError(
                f"transformer gave {table.shape[1]} features, but {self._width} in "
                "fit. Use series of one length with it."
            )
        if hasattr(self, "selector_"):
            table = np.asarray(self.selector_.transform(table))
        return self._scaled(table)

    def _scaled(self, table: np.ndarray) -> np.ndarray:
        if not table.shape[1]:  # nothing was selected, so the priors are all there is
            return np.zeros((len(table), 1), np.float32)
        if hasattr(self, "_scaling"):
            return ridge.standardise(self._scaling, table)
        return table.astype(np.float32, copy=False) if self.estimator is None else table

    def _predict_proba(self, X: Collection) -> np.ndarray:
        proba = np.ones((len(X), self.n_classes_))
        for batch in gen_batches(len(X), _BATCH):
            table, share = self._features(X[batch]), proba[batch]
            for fork in self._forks:
                reached = np.flatnonzero(share[:, fork["classes"][0]])
                if len(reached):
                    rows = table if len(reached) == len(table) else table[reached]
                    with forks.naming(self.hierarchy_, fork):
                        branches = forks.branch_proba(fork, rows)
                    share[reached[:, None], fork["classes"]] *= branches
        return proba

    def _decide(self, proba: np.ndarray) -> np.ndarray:
        self._check_decision()  # it may be changed without fitting again
        if self.cost == "zero_one" and self.confidence is None:
            return self.classes_[proba.argmax(axis=1)]
        tree, places = self.hierarchy_, self._places
        mass = forks.node_proba(tree, places, proba)
        if self.cost == "tree":
            proba = -forks.expected_errors(tree, mass)[:, places]
        best = proba.argmax(axis=1)
        if self.confidence is None:
            return self.classes_[best]
        return self._names()[forks.back_off(tree, mass, places[best], self.confidence)]

    def _names(self) -> np.ndarray:
        """The nodes, spelt as the labels are."""
        names = self.hierarchy_.nodes.astype(object)
        names[self._places] = self.classes_
        if isinstance(self.classes_[0], str):
            return names.astype(str)
        has_text = any(isinstance(name, str) for name in names)
        return names if has_text else np.array(names.tolist())

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return self.hierarchy_.index(y)

    def _clone_for_fold(self) -> Self:
        return self.clone()

    def _check_decision(self) -> None:
        check_choice(self.cost, "cost", ("zero_one", "tree"))
        level = self.confidence
        if level is not None and not (
            isinstance(level, Real) and 0 <= float(level) <= 1
        ):
            raise ValueError(f"confidence must be from 0 to 1, or None; got {level!r}.")

    def _check_settings(self) -> None:
        self._check_decision()
        check_choice(self.targets, "targets", ("children", "classes"))
        inputs.check_parts(self.estimator, self.transformer, self.selector)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict]:
        from sklearn.feature_selection import VarianceThreshold
        from sklearn.svm import SVC

        parts = {"estimator": SVC(), "selector": VarianceThreshold()}
        return [{}, parts | {"hierarchy": {"low": None, 0: "low", 1: "low", 2: None}}]
