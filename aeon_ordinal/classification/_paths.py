"""The explanations of the hierarchical classifier's decisions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._hierarchy.parents import Parent, branch_mass
from aeon_ordinal.classification._explainer import Explainer
from aeon_ordinal.classification._grade_explanation import GradeExplanation
from aeon_ordinal.classification._path_explanation import BranchExplanation
from aeon_ordinal.classification._usual import Usual
from aeon_ordinal.learners import Stack


class Choice(NamedTuple):
    """A parent's branches, and the stack whose targets decide among them."""

    parent: Parent
    stack: Stack
    targets: np.ndarray | None  # (branch, target) ones for its own; None for grades
    names: list
    usual: list[Usual]

    def against_grades(self, usual: Usual) -> Self:
        """Join all the branches but the first, which is the parent's own class."""
        assert self.targets is not None
        parent = self.parent.copy()
        parent["branches"] = parent["branches"].clip(0, 1)
        return self._replace(
            parent=parent,
            targets=np.add.reduceat(self.targets, [0, 1]),
            names=[self.names[0], f"a grade of {self.names[0]}"],
            usual=[self.usual[0], usual],
        )


class Batch(NamedTuple):
    """Some cases, and what the classifier made of them."""

    cases: np.ndarray  # their numbers
    table: np.ndarray  # of the views
    features: np.ndarray  # that the stacks take
    proba: np.ndarray
    best: np.ndarray  # the column of each case's class


def explain_choice(
    choice: Choice,
    batch: Batch,
    explainer: Explainer,
    to_views: Callable[[np.ndarray], np.ndarray],
) -> Iterator[tuple[int, GradeExplanation]]:
    """Yield the row and the explanation of each case whose class is below a parent."""
    parent, stack, targets, names, usual = choice
    rows = np.flatnonzero(np.isin(batch.best, parent["classes"]))
    mass = branch_mass(parent, batch.proba[rows])
    chances = mass / mass.sum(axis=1, keepdims=True)
    taken = parent["branches"][np.searchsorted(parent["classes"], batch.best[rows])]
    others = np.where(np.arange(len(names)) == taken[:, None], -1, chances)
    rivals = np.zeros_like(taken) if targets is None else others.argmax(axis=1)
    for branch, rival in np.unique(np.c_[taken, rivals], axis=0):
        alike = np.flatnonzero((taken == branch) & (rivals == rival))
        contrast = np.ones(len(names) - 1)
        if targets is not None:
            contrast = targets[branch] - targets[rival]
        own = rows[alike]
        scaled = stack.scaling.transform(batch.features[own])
        base, credits = stack.attribute(scaled, contrast)
        found = explainer.evidence(
            batch.cases[own], batch.table[own], to_views(credits)
        )
        for row, given, evidence in zip(own, chances[alike], found, strict=True):
            why = GradeExplanation(
                prediction=names[branch],
                probabilities=dict(zip(names, given.tolist(), strict=True)),
                base=base,
                _usual=usual[rival],
                **evidence,
            )
            if targets is not None:
                why = BranchExplanation(**vars(why), rival=names[rival])
            yield row, why
