"""The hierarchical classifier."""

from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.utils import gen_batches
from sklearn.utils.validation import has_fit_parameter

from aeon_ordinal._hierarchy import parents
from aeon_ordinal._labelled import statics_of
from aeon_ordinal._params import (
    check_choice,
    clone_seeded,
    draw_seed,
    fit_params,
    workers_of,
)
from aeon_ordinal._typing import (
    ClassWeight,
    Collection,
    Hierarchy,
    Labels,
    Seed,
    SeriesLike,
)
from aeon_ordinal._workers import one_blas_thread
from aeon_ordinal.classification import _hierarchy_input as inputs
from aeon_ordinal.classification._cases import annotate, static_values, take_cases
from aeon_ordinal.classification._sensors import BaseSensorClassifier
from aeon_ordinal.classification._static import StaticFeatures
from aeon_ordinal.classification._views import (
    FAMILIES,
    View,
    as_block,
    as_table,
    check_frozen,
    fit_view,
    map_batches,
    overfits,
    transform,
)
from aeon_ordinal.learners import Scaling
from aeon_ordinal.learners._blocks import scale_block
from aeon_ordinal.learners._folds import Folds, make_folds
from aeon_ordinal.learners._nominal import fit_nominal_ridge, score_classes

_BATCH = 4096  # cases whose features are in memory at once, when predicting


class HierarchicalClassifier(BaseSensorClassifier):
    """Classify series or table rows whose classes form a tree.

    Features are made once. At each parent a local model shares the probability among
    the children, and the parent itself if it is a label.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        The local model. By default, a linear one that is tuned and calibrated by
        cross-validation. One with no ``predict_proba`` is taken to be certain.
    hierarchy : LabelTree, dict or str, optional
        The tree, ``{child: parent}``, or the separator of labels that are paths. By
        default the classes are flat.
    transformer : aeon collection transformer or "passthrough", optional
        What makes the features; by default, dilated shapelets. With
        ``"passthrough"``, ``X`` is a table and its columns are the features. One in
        scikit-learn's ``FrozenEstimator`` is used as it is.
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
    class_weight : dict or "balanced", optional
        Weights of the classes. A node that is no label stands for the classes below
        it. Probabilities are those of the reweighted data.

    Attributes
    ----------
    classes_ : ndarray
        The training labels, sorted. The columns of ``predict_proba`` follow it.
    hierarchy_ : LabelTree
        The tree. The columns of ``predict_node_proba`` follow its ``nodes``.
    transformer_, selector_ : estimator
        The fitted transformer and selector, where there is one.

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
        estimator: BaseEstimator | None = None,
        hierarchy: Hierarchy = None,
        transformer: View | str | None = None,
        selector: BaseEstimator | None = None,
        n_jobs: int = 1,
        random_state: Seed = None,
        cost: str = "zero_one",
        confidence: float | None = None,
        targets: str = "children",
        verbose: bool = False,
        class_weight: ClassWeight = None,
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
        self.class_weight = class_weight
        super().__init__()

    def predict_node_proba(
        self, X: SeriesLike, nodes: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the probability that each case is at or below each node.

        The columns follow ``nodes``, which is ``hierarchy_.nodes`` by default.
        """
        proba = self.predict_proba(X)
        mass = parents.node_proba(self.hierarchy_, self._places, proba)
        if nodes is None:
            return mass
        return mass[:, self.hierarchy_.index(np.array(nodes, object, ndmin=1))]

    def _preprocess_collection(
        self, X: SeriesLike, store_metadata: bool = True
    ) -> Collection:
        if self.transformer != "passthrough":
            return super()._preprocess_collection(X, store_metadata)
        # Columns are not times, so no gap is bridged and no padding is dropped.
        cases, layout = inputs.check_columns(self, X, store_metadata)
        if store_metadata:
            self.metadata_ = {"n_cases": len(cases), "n_channels": cases.shape[1]}
            self.metadata_ |= layout
            self._envelope = self._imputer = None
        return annotate(cases, statics_of(X))

    def _check_y(
        self, y: Labels, n_cases: int, update_classes: bool = True
    ) -> np.ndarray:
        if not update_classes:  # from score
            return np.asarray(y)
        self._check_settings()
        self.hierarchy_, labels = inputs.check_classes(y, self.hierarchy, n_cases)
        self.classes_ = np.unique(labels)
        self.n_classes_ = len(self.classes_)
        self._places = self.hierarchy_.index(self.classes_)
        return labels

    def _fit_groups(
        self, X: Collection, y: np.ndarray, groups: np.ndarray | None
    ) -> None:
        seed = None if self.random_state is None else draw_seed(self.random_state)
        weights = inputs.class_weights(self.class_weight, self.hierarchy_, y)
        check_frozen(self.transformer, self.metadata_)
        table = self._fit_features(X, y, seed)
        columns = np.searchsorted(self.classes_, y)
        self._parents = parents.find_parents(self.hierarchy_, self._places)
        tasks = [self._local_task(parent, columns) for parent in self._parents]
        if self.estimator is None:
            folds = make_folds(self._sketch(X), self._strata(y), groups)
            nested = self._nested_scores(X, y, folds, tasks, weights, seed)

        def fit_parent(number: int) -> np.ndarray | None:
            parent, (cases, codes) = self._parents[number], tasks[number]
            if self.estimator is None:
                own = table[cases], codes, folds.take(cases), nested.get(number)
                parent["model"], held_out = fit_nominal_ridge(*own, weights[cases])
                return held_out
            with parents.naming(self.hierarchy_, parent):
                model = clone_seeded(self.estimator, seed)
                extra = fit_params(
                    model,
                    groups=None if groups is None else groups[cases],
                    sample_weight=weights[cases] if self.class_weight else None,
                )
                parent["model"] = model.fit(table[cases], codes, **extra)
            return None

        with one_blas_thread():
            local = workers_of(self).map(fit_parent, range(len(tasks)), "Learning")
        held_out = None
        if self.estimator is None and groups is not None:
            held_out = np.ones((len(y), self.n_classes_))
            for parent, (cases, _), own in zip(
                self._parents, tasks, local, strict=True
            ):
                proba = parents.local_proba(parent, table)  # it never saw the others
                proba[cases] = own
                held_out[:, parent["classes"]] *= parents.branch_proba(parent, proba)
            held_out = held_out[:, self._places.argsort()]
        self._fit_sharpness(held_out, y, groups)

    def _local_task(
        self, parent: parents.Parent, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the cases below a parent, and what its model learns to call them."""
        cases = np.flatnonzero(np.isin(columns, parent["classes"]))
        codes = np.searchsorted(parent["classes"], columns[cases])
        return cases, parent["branches"][codes] if self.targets == "children" else codes

    def _nested_scores(
        self,
        X: Collection,
        y: np.ndarray,
        folds: Folds,
        tasks: list[tuple[np.ndarray, np.ndarray]],
        weights: np.ndarray,
        seed: int | None,
    ) -> dict[int, np.ndarray]:
        """If the features use the labels, score each fold on ones fitted without it."""
        parts = [getattr(self, name, None) for name in ("transformer_", "selector_")]
        if not any(part is not None and overfits(part) for part in parts):
            return {}
        scores = {i: np.zeros((len(c), c.max() + 1)) for i, (_, c) in enumerate(tasks)}
        for test in folds.tests:
            if len(np.unique(y[~test])) < 2:
                continue
            twin = self.clone()
            twin.hierarchy_ = self.hierarchy_
            twin._fit_features(take_cases(X, ~test), y[~test], seed)
            table = twin._features(X)
            for number, (cases, codes) in enumerate(tasks):
                if (own := test[cases]).any() and not own.all():
                    found = score_classes(table[cases], codes, [own], weights[cases])[1]
                    scores[number][own] = found[own]
        return scores

    def _sketch(self, X: Collection) -> np.ndarray:
        if self.transformer == "passthrough":
            return np.reshape(X, (len(X), -1))
        return super()._sketch(X)

    def _fit_features(
        self, X: Collection, y: np.ndarray, seed: int | None
    ) -> np.ndarray:
        """Fit the transformer, and the ``_steps`` that its table then goes through."""
        self._steps: list[Scaling | BaseEstimator] = []
        if self.transformer is None:
            workers = workers_of(self)
            self.transformer_ = clone_seeded(FAMILIES["dilated"], seed)
            # Without labels, no order of the classes sways the shapelets.
            self._width = fit_view(self.transformer_, X, None, workers.n_jobs)
            block = as_block(self.transformer_, np.arange(self._width), X, workers)
            scaling, table = scale_block(block, len(y), np.random.default_rng(seed))
            self._steps.append(scaling)
        else:
            if self.transformer == "passthrough":
                table = np.reshape(X, (len(X), -1))
            else:
                view = inputs.copy_part(self.transformer, seed, self.hierarchy_)
                is_frozen = isinstance(view, FrozenEstimator)
                output = view.transform(X) if is_frozen else view.fit_transform(X, y)
                self.transformer_, table = view, as_table(view, output)
            self._width = table.shape[1]
        if self.selector is not None:
            self.selector_ = inputs.copy_part(self.selector, seed, self.hierarchy_)
            self._steps.append(self.selector_.fit(table, y))
            table = _apply(self.selector_, table)
        if self.estimator is None and self.transformer is not None:
            self._steps.append(Scaling.fit(table))
            table = _apply(self._steps[-1], table)
        if not static_values(X).empty:
            self._static = StaticFeatures().fit(X)
            # A ridge would lose a few columns among thousands, unless they are larger.
            self._static_gain = max(1.0, float(np.sqrt(table.shape[1] / 10)))
        return self._with_statics(table, X)

    def _with_statics(self, table: np.ndarray, X: Collection) -> np.ndarray:
        if not hasattr(self, "_static"):
            return table
        return np.hstack([table, transform(self._static, X) * self._static_gain])

    def _features(self, X: Collection) -> np.ndarray:
        if hasattr(self, "transformer_"):

            def rows(batch: slice) -> np.ndarray:
                return transform(self.transformer_, take_cases(X, batch), self._width)

            table = np.vstack(
                map_batches(rows, [self.transformer_], X, workers_of(self))
            )
        else:
            table = np.reshape(X, (len(X), -1))
        for step in self._steps:
            table = _apply(step, table)
        return self._with_statics(table, X)

    def _predict_proba(self, X: Collection) -> np.ndarray:
        proba = np.ones((len(X), self.n_classes_))
        for batch in gen_batches(len(X), _BATCH):
            table, mass = self._features(take_cases(X, batch)), proba[batch]
            for parent in self._parents:
                reached = np.flatnonzero(mass[:, parent["classes"][0]])
                if len(reached):
                    rows = table if len(reached) == len(table) else table[reached]
                    with parents.naming(self.hierarchy_, parent):
                        branches = parents.branch_proba(
                            parent, parents.local_proba(parent, rows)
                        )
                    mass[reached[:, None], parent["classes"]] *= branches
        return self._doubt(proba, X)

    def _decide(self, proba: np.ndarray) -> np.ndarray:
        self._check_decision()  # it may be changed without fitting again
        if self.cost == "zero_one" and self.confidence is None:
            return self.classes_[proba.argmax(axis=1)]
        tree, places = self.hierarchy_, self._places
        mass = parents.node_proba(tree, places, proba)
        if self.cost == "tree":
            proba = -parents.expected_errors(tree, mass)[:, places]
        best = proba.argmax(axis=1)
        if self.confidence is None:
            return self.classes_[best]
        return self._names()[
            parents.back_off(tree, mass, places[best], self.confidence)
        ]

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
        local = self.estimator if self.class_weight else None
        if local is not None and not has_fit_parameter(local, "sample_weight"):
            raise ValueError(
                "class_weight needs an estimator that takes sample_weight, and "
                f"{type(local).__name__} does not."
            )

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict]:
        from sklearn.feature_selection import VarianceThreshold
        from sklearn.svm import SVC

        parts = {"estimator": SVC(), "selector": VarianceThreshold()}
        return [{}, parts | {"hierarchy": {"low": None, 0: "low", 1: "low", 2: None}}]


def _apply(step: Scaling | BaseEstimator, table: np.ndarray) -> np.ndarray:
    table = np.asarray(step.transform(table))
    if not table.shape[1]:  # nothing was selected, so the priors are all there is
        return np.zeros((len(table), 1), np.float32)
    return table
