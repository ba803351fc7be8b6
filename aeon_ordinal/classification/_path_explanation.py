"""Why the hierarchical classifier sent a case down each branch."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from aeon_ordinal.classification._grade_explanation import GradeExplanation

_SHOWN = 3  # channels for each branch


@dataclass(frozen=True, eq=False, repr=False)
class BranchExplanation(GradeExplanation):
    """What sent one case down a branch, rather than down its likeliest sibling.

    It has the tables of a :class:`GradeExplanation`. Its score is about the probability
    of the branch less that of the rival, so a positive contribution favours the branch.

    Attributes
    ----------
    prediction, rival : label
        The branch that was taken, and the likeliest of the others.
    probabilities : dict
        The probability of each branch, given that the case is below their parent.
    """

    rival: Hashable

    @property
    def _heading(self) -> str:
        return f"{self.prediction} rather than {self.rival}"

    @property
    def _reference(self) -> str:
        return f"class {self.rival}"

    @property
    def _unit(self) -> str:
        return f"Contribution to {self._heading}"


@dataclass(frozen=True, eq=False, repr=False)
class PathExplanation:
    """What decided each branch on the way to one case's class. Print it to read them.

    Attributes
    ----------
    prediction : label
        The predicted class.
    probabilities : dict
        The probability of each class.
    branches : list of BranchExplanation or GradeExplanation
        One for each choice on the way, from the top of the tree. A choice among grades
        has a :class:`GradeExplanation`.
    """

    prediction: Hashable
    probabilities: dict[Hashable, float]
    branches: list[GradeExplanation]

    def by_channel(self) -> pd.DataFrame:
        """Return each branch's ``by_channel`` table, indexed by branch and channel."""
        tables = [branch.by_channel() for branch in self.branches]
        names = [branch.prediction for branch in self.branches]
        return pd.concat(tables, keys=names, names=["branch", "channel"])

    def __repr__(self) -> str:
        lines = [f"Class {self.prediction}"]
        for branch in self.branches:
            chance = branch.probabilities[branch.prediction]
            lines += [f"{branch._heading} ({chance:.0%})", *branch._reasons(_SHOWN)]
        return "\n".join(lines)
