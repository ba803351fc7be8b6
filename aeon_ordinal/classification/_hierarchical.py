"""The hierarchical classifier."""

from collections.abc import Sequence
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches
from sklearn.utils.validation import has_fit_parameter

from aeon_ordinal._hierarchy import grades, parents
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
    SiblingOrder,
)
from aeon_ordinal._workers import one_blas_thread
from aeon_ordinal.classification import _hierarchy_input as inputs
from aeon_ordinal.classification._cases import take_cases
from aeon_ordinal.classification._hierarchy_features import BaseHierarchyFeatures
from aeon_ordinal.classification._path_explanation import PathExplanation
from aeon_ordinal.classification._paths import Batch, Choice, explain_choice
from aeon_ordinal.classification._usual import fit_usual, without_ranges
from aeon_ordinal.classification._views import FAMILIES, View
from aeon_ordinal.learners import Block, Stack, make_folds
from aeon_ordinal.learners._nominal import fit_nominal
from aeon_ordinal.learners._task import Task
from aeon_ordinal.tabular import OrdinalStackingClassifier

_CELLS = 2**23  # of features, in memory at once when predicting


class HierarchicalClassifier(BaseHierarchyFeatures):
    """Classify series or table rows whose classes form a tree.

    By default it has the features and the learners of
    :class:`OrdinalShapeletClassifier`, which learn all branches of the tree at once.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        A local model to fit at each parent, in place of the default head. It shares
        the probability among the children, and the parent itself if it is a label. One
        with no ``predict_proba`` is taken to be certain.
    hierarchy : LabelTree, dict or str, optional
        The tree, ``{child: parent}``, or the separator of labels that are paths. By
        default the classes are flat.
    transformer : aeon collection transformer or "passthrough", optional
        What makes the features, in place of ``features``. With
        ``"passthrough"``, ``X`` is a table and its columns are the features. One in
        scikit-learn's ``FrozenEstimator`` is used as it is.
    selector : feature selector, optional
        Fitted once, on all the classes. If it has a ``hierarchy`` of ``None``, it is
        given this one.
    n_jobs : int, default=1
        Threads; -1 for all. They do not change the result.
    random_state : int, RandomState or None
        The seed, also of ``estimator``, ``transformer`` and ``selector``.
    cost : {"zero_one", "tree"}, optional
        Whether ``predict`` picks the most probable class, or the one with the least
        expected tree-induced error. By default it picks the most probable class, but
        counts the grades of a parent as one class and gives their median.
    confidence : float, optional
        ``predict`` backs off to the deepest ancestor that is at least this probable,
        which need not be in ``classes_``; failing that, to the likeliest top-level one.
        To ``score``, backing off is a miss.
    targets : {"children", "classes"}, default="children"
        What ``estimator`` learns to tell apart. With ``"classes"`` it learns all those
        below it, and sums them by child: slower, but better where a linear model
        cannot separate the groups.
    verbose : bool, default=False
        Whether to show progress.
    class_weight : dict or "balanced", optional
        Weights of the classes. A node that is no label stands for the classes below
        it. Probabilities are those of the reweighted data.
    order : list or list of lists, optional
        Siblings that are grades, lowest first, or several such lists. Where labels are
        paths, last steps such as ``["mild", "severe"]`` apply under every parent.
    features : sequence of str, default=all of them
        The built-in views, as in :class:`OrdinalShapeletClassifier`.
    views : sequence of aeon collection transformers, optional
        Further views. Each is fitted on the series and the numbers of their classes.
    max_cases : int or None, default=20_000
        About the most cases that the default head learns from. Of more, it takes a
        sample that holds every class. Its probabilities are those of all the cases.

    Attributes
    ----------
    classes_ : ndarray
        The training labels, sorted. The columns of ``predict_proba`` follow it.
    hierarchy_ : LabelTree
        The tree. The columns of ``predict_node_proba`` follow its ``nodes``.
    views_ : list of transformers
        The fitted views.
    head_ : NominalStack
        The default head.
    channel_importances_ : Series
        Under the default head, how much it relies on each channel and static value, or
        on each column of a table. They sum to 1.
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

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        hierarchy: Hierarchy = None,
        transformer: View | str | None = None,
        selector: BaseEstimator | None = None,
        n_jobs: int = 1,
        random_state: Seed = None,
        cost: str | None = None,
        confidence: float | None = None,
        targets: str = "children",
        verbose: bool = False,
        class_weight: ClassWeight = None,
        order: SiblingOrder = None,
        features: Sequence[str] = tuple(FAMILIES),
        views: Sequence[View] | None = None,
        max_cases: int | None = 20_000,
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
        self.order = order
        self.features = features
        self.views = views
        self.max_cases = max_cases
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

    def explain(self, X: SeriesLike) -> list[PathExplanation]:
        """Say what decided each branch on the way to each case's class, by channel."""
        explainer, choices = self._explainer(X), self._choices()
        found: list[PathExplanation] = []
        for rows in self._batches(explainer.cases):
            table = self._view_table(cases := take_cases(explainer.cases, rows))
            features = self._select(table)
            proba = self._adjust(self._proba(features), cases)
            batch = Batch(np.r_[rows], table, features, proba, self._best(proba))
            answers = zip(self._decide(proba).tolist(), proba.tolist(), strict=True)
            paths = [
                PathExplanation(
                    label, dict(zip(self.classes_.tolist(), row, strict=True)), []
                )
                for label, row in answers
            ]
            for choice in choices:
                for row, why in explain_choice(
                    choice, batch, explainer, self._to_views
                ):
                    paths[row].branches.append(why)
            found += paths
        return found

    def _check_y(
        self, y: Labels, n_cases: int, update_classes: bool = True
    ) -> np.ndarray:
        if not update_classes:  # from score
            return np.asarray(y)
        self._check_settings()
        tree, labels = inputs.check_classes(y, self.hierarchy, n_cases)
        self.hierarchy_, nodes = grades.order_siblings(tree, self.order, self.hierarchy)
        self.classes_ = np.unique(labels)
        self.n_classes_ = len(self.classes_)
        self._places = self.hierarchy_.index(self.classes_)
        self._forks = parents.find_parents(self.hierarchy_, self._places, nodes)
        self._graded = grades.graded_parents(self._forks, nodes, self._places)
        self._codes = parents.number_classes(self._forks)
        return labels

    def _class_weights(self, y: np.ndarray) -> np.ndarray:
        return inputs.class_weights(self.class_weight, self.hierarchy_, y)

    def _fit_cases(
        self,
        X: Collection,
        y: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
    ) -> None:
        seed, columns = draw_seed(self.random_state), np.searchsorted(self.classes_, y)
        held_out = None
        if self.estimator is None:
            blocks = self._fit_blocks(X, y, seed)
            held_out = self._fit_head(X, blocks, columns, weights, groups, seed)
        else:
            table = self._fit_table(X, y, seed)
            self._fit_local(table, columns, weights, groups, seed)
        self._fit_sharpness(held_out, y, groups)

    def _fit_head(
        self,
        X: Collection,
        blocks: list[Block],
        columns: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
        seed: int,
    ) -> np.ndarray:
        """Fit it, and an ordinal head for each parent of grades.

        Return the out-of-fold probabilities, with the classes in the tree's order.
        """
        codes, sketch = self._codes, self._sketch(X)
        ranges = parents.branch_ranges(self._forks, codes)
        folds = make_folds(sketch, codes[columns], groups)
        task = Task(codes[columns], ranges, weights / weights.mean(), folds.tests)
        rng = np.random.default_rng(seed)
        self.head_, held_out = fit_nominal(blocks, task, folds, rng, workers_of(self))
        # The cases of each branch, and then of all the grades of each parent.
        rivals = [(first <= task.codes) & (task.codes < last) for first, last in ranges]
        rivals += [np.isin(columns, parent["classes"]) for parent in self._graded]
        self._usual = [
            without_ranges(X[0].shape[1])
            if self.transformer == "passthrough"
            else fit_usual(X, cases)
            for cases in rivals
        ]
        self._parents = [parent.copy() for parent in self._graded]
        for parent in self._parents:
            below, ranks = parents.local_task(parent, columns)
            own_groups = None if groups is None else groups[below]
            parent["model"] = head = OrdinalStackingClassifier(
                range(ranks.max() + 1), n_jobs=self.n_jobs, random_state=seed,
                verbose=self.verbose,
            )  # fmt: skip
            own_folds = make_folds(sketch[below], ranks, own_groups)
            own = (block.take(below) for block in blocks)
            head.fit_blocks(own, ranks, own_folds, weights[below])
        return held_out[:, codes][:, self._places.argsort()]

    def _fit_local(
        self,
        table: np.ndarray,
        columns: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
        seed: int,
    ) -> None:
        def fit(parent: parents.Parent) -> None:
            below, codes = parents.local_task(
                parent, columns, self.targets == "classes"
            )
            with parents.naming(self.hierarchy_, parent):
                model: BaseEstimator = clone_seeded(self.estimator, self._given(seed))
                extra = fit_params(
                    model,
                    groups=None if groups is None else groups[below],
                    sample_weight=weights[below] if self.class_weight else None,
                )
                parent["model"] = model.fit(table[below], codes, **extra)

        self._parents = [parent.copy() for parent in self._forks]
        with one_blas_thread():
            workers_of(self).map(fit, self._parents, "Learning")

    def _batches(self, X: Collection) -> list[slice]:
        size = _CELLS // (sum(self._widths) + 16 * len(self.hierarchy_))
        return list(gen_batches(len(X), max(1, size)))

    def _predict_proba(self, X: Collection) -> np.ndarray:
        def predict(rows: slice) -> np.ndarray:
            table = self._view_table(cases := take_cases(X, rows))
            return self._adjust(self._proba(self._select(table)), cases)

        return np.vstack([predict(rows) for rows in self._batches(X)])

    def _proba(self, features: np.ndarray) -> np.ndarray:
        """Start from the head's probabilities, and let each local model revise them."""
        if hasattr(self, "head_"):
            proba = self.head_.predict_proba(features)[:, self._codes]
        else:
            proba = np.full((len(features), self.n_classes_), 1 / self.n_classes_)
        for parent in self._parents:
            reached = proba[:, parent["classes"]].any(axis=1)
            if reached.any():
                chances = np.zeros((len(proba), parent["branches"].max() + 1))
                rows = features if reached.all() else features[reached]
                with parents.naming(self.hierarchy_, parent):
                    chances[reached] = parents.local_proba(parent, rows)
                parents.share(proba, parent, chances)
        return proba

    def _best(self, proba: np.ndarray) -> np.ndarray:
        """Return the column of the class that ``cost`` picks for each case."""
        self._check_decision()  # it may be changed without fitting again
        if self.cost is None:
            proba = grades.on_medians(proba, self._graded)
        elif self.cost == "tree":
            mass = parents.node_proba(self.hierarchy_, self._places, proba)
            proba = -parents.expected_errors(self.hierarchy_, mass)[:, self._places]
        return proba.argmax(axis=1)

    def _decide(self, proba: np.ndarray) -> np.ndarray:
        tree, best = self.hierarchy_, self._best(proba)
        if self.confidence is None:
            return self.classes_[best]
        mass = parents.node_proba(tree, self._places, proba)
        nodes = parents.back_off(tree, mass, self._places[best], self.confidence)
        return self._names()[nodes]

    def _choices(self) -> list[Choice]:
        """List what is to be explained, from the top of the tree."""
        graded = {parent["node"]: parent for parent in self._parents}
        # The last usual ranges are those of all the grades of each parent.
        all_grades = dict(zip(reversed(graded), reversed(self._usual), strict=False))
        choices, first = [], 0
        for fork in self._forks:
            nodes = parents.branch_nodes(self.hierarchy_, self._places, fork)
            names, last = self._names()[nodes].tolist(), first + len(nodes)
            usual, own = self._usual[first:last], int(nodes[0] == fork["node"])
            targets = np.eye(len(nodes), self.head_.stack.n_targets, first)
            choice = Choice(fork, self.head_.stack, targets, names, usual)
            if not (parent := graded.get(fork["node"])):
                choices.append(choice)
            else:
                if own:
                    choices.append(choice.against_grades(all_grades[fork["node"]]))
                stack = parent["model"].stack_
                choices.append(Choice(parent, stack, None, names[own:], usual[own:]))
            first = last
        return choices

    def _importances(self) -> np.ndarray:
        local = [parent["model"].feature_importances_ for parent in self._parents]
        return self._to_views(np.mean([self.head_.importances, *local], 0)[None])[0]

    def _read_columns(self) -> np.ndarray:
        stacks: list[Stack] = [parent["model"].stack_ for parent in self._parents]
        read = np.zeros((1, self.head_.stack.width))
        for stack in self.head_.stack, *stacks:
            read[:, stack.scaling.columns] = 1
        return np.flatnonzero(self._to_views(read))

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
        if self.order is None:
            return self.clone()
        # A fold may lack a grade, so it is given the whole tree and its orders.
        tree = self.hierarchy_
        order = [tree.nodes[tree.parents == p["node"]].tolist() for p in self._graded]
        return self.clone().set_params(hierarchy=tree, order=order or None)

    def _check_decision(self) -> None:
        if self.cost is not None:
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
