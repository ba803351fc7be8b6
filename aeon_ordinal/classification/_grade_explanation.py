"""Why the ordinal shapelet classifier gave a case its grade."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

_SHOWN = 6


@dataclass(frozen=True, eq=False, repr=False)
class GradeExplanation:
    """The shapelets and spans that pushed one case's grade up or down.

    Attributes
    ----------
    series : ndarray of shape (n_channels, n_timepoints)
        The case, with any gaps filled.
    prediction : label
        Its predicted grade.
    probabilities : dict
        The probability of each grade seen in training, lowest first.
    base : float
        The score of an average training case.
    """

    series: np.ndarray
    prediction: Hashable
    probabilities: dict[Hashable, float]
    base: float
    _columns: dict[str, np.ndarray]

    @property
    def score(self) -> float:
        """The base plus all contributions: about the place in ``probabilities``."""
        return self.base + float(self._columns["contribution"].sum())

    @property
    def saliency(self) -> np.ndarray:
        """Each contribution spread evenly over its points, shaped as ``series``."""
        channel, start, length, contribution = (
            self._columns[name]
            for name in ("channel", "start", "length", "contribution")
        )
        n_channels, n_timepoints = self.series.shape
        steps = np.zeros((n_channels + 1, n_timepoints + 1))
        np.add.at(steps, (channel, start), contribution / length)
        np.add.at(steps, (channel, start + length), -contribution / length)
        heights = steps.cumsum(axis=1)[:, :-1]
        return heights[:-1] + heights[-1] / n_channels

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each shapelet and span, the largest contribution first.

        ``start`` and ``length`` say where it lies in this case, and ``feature`` is the
        measurement of it that pushed hardest. ``shapelet`` is -1 for a span, and
        ``channel`` is -1 for all channels.
        """
        largest = np.argsort(-np.abs(self._columns["contribution"]), kind="stable")
        return pd.DataFrame({name: c[largest] for name, c in self._columns.items()})

    def __repr__(self) -> str:
        table = self.to_frame()
        chances = ", ".join(f"{g} {p:.0%}" for g, p in self.probabilities.items())
        lines = [
            f"Grade {self.prediction} ({chances})",
            f"{self.base:7.3f}  base score",
        ]
        for row in table[:_SHOWN].itertuples():
            where = "all channels" if row.channel < 0 else f"channel {row.channel}"
            lines.append(
                f"{row.contribution:+7.3f}  {name_part(row)} in "
                f"{where}, t = {row.start}..{row.start + row.length - 1}: {row.feature}"
            )
        rest = table["contribution"][_SHOWN:]
        lines.append(f"{rest.sum():+7.3f}  {len(rest)} smaller contributions")
        return "\n".join([*lines, f"{self.score:7.3f}  score"])


class _Row(Protocol):
    shapelet: int
    source: str


def name_part(row: _Row) -> str:
    """Say which shapelet, span or view a row of contributions stands for."""
    if row.shapelet >= 0:
        return f"shapelet {row.shapelet}"
    return "span" if row.source == "spans" else row.source
