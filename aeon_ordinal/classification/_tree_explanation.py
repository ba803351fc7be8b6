"""Why a shapelet tree gave a case its class."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from aeon_ordinal._shapelets.tree.matching import KINDS
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.transformations import Shapelet


@dataclass(frozen=True, eq=False)
class TreeShapelet(Shapelet):
    """A :class:`~aeon_ordinal.transformations.Shapelet`, and how a tree matches it.

    Attributes
    ----------
    kind : {"normalised", "raw", "slope"}
        Whether the Euclidean distance to a window is taken between their z-normalised
        values, their values, or their slopes.
    lag : int
        The slopes of ``x`` are ``(x[lag:] - x[:-lag]) / lag``. It is 0 for other kinds.
    """

    kind: str
    lag: int


class Step(NamedTuple):
    """One test on a case's path."""

    shapelet: int
    channel: int
    start: int
    length: int
    distance: float
    threshold: float
    near: bool
    kind: str = "normalised"

    def describe(self, terms: Terms, n_timepoints: int) -> str:
        side, sign = ("near", "<=") if self.near else ("far from", ">")
        when = terms.during(self.start, self.start + self.length, n_timepoints)
        return (
            f"{side} shapelet {self.shapelet}: {KINDS[self.kind]} "
            f"{self.distance:.4g} {sign} {self.threshold:.4g}, "
            f"best match in {terms.channels[self.channel]} {when}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class TreeExplanation:
    """A case's path through a :class:`ShapeletTreeClassifier`.

    Attributes
    ----------
    series : ndarray of shape (n_channels, n_timepoints)
        The case, with any gaps filled.
    prediction : label
        The class that the tree gave it.
    probabilities : dict
        The probability of each class, the lowest grade first if they have an order.
    steps : tuple
        The tests that it met, root first, as named tuples with the fields of
        :meth:`to_frame`.
    """

    series: np.ndarray
    prediction: Hashable
    probabilities: dict[Hashable, float]
    steps: tuple[Step, ...]
    _named: Terms | None = None

    @property
    def _terms(self) -> Terms:
        return self._named or Terms.numbered(len(self.series))

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each step.

        ``shapelet`` indexes ``shapelets_``. ``channel``, ``start`` and ``length``
        locate its best match in this case, which on a closed outline may wrap past the
        end. ``near`` says whether ``distance <= threshold``, and ``kind`` which
        distance that is, as in :class:`TreeShapelet`.
        """
        types = Step.__annotations__
        return pd.DataFrame(list(self.steps), columns=list(types)).astype(types)

    def __repr__(self) -> str:
        chance = self.probabilities[self.prediction]
        reasons = [s.describe(self._terms, self.series.shape[1]) for s in self.steps]
        reasons = reasons or ["at the root: the tree has no split"]
        head = f"Predicted {self.prediction!r} (probability {chance:.2f}), as it is"
        return "\n  ".join([head, *reasons])
