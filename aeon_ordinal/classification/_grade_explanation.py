"""Why the ordinal shapelet classifier gave a case its grade."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from aeon_ordinal.classification._findings import Finding, Reader
from aeon_ordinal.classification._ledger import REST, Ledger
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.classification._usual import Usual

_SHOWN = 6


@dataclass(frozen=True, eq=False, repr=False)
class GradeExplanation:
    """What pushed one case's grade up or down. Print it to read the main reasons.

    Attributes
    ----------
    series : ndarray of shape (n_channels, n_timepoints)
        The case, with any gaps filled. A channel with no reading is NaN.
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
    _credits: np.ndarray
    _ledger: Ledger
    _usual: Usual
    _terms: Terms
    _statics: pd.DataFrame  # one row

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
        return heights[:-1] + heights[-1] / max(1, n_channels)

    def by_channel(self) -> pd.DataFrame:
        """Return a row for each channel and static value, the largest first.

        ``contribution`` adds up to ``score - base``, and ``finding`` says in words what
        the model saw. Any credit that belongs to no channel is in the row "(other)".
        """
        ranked = self._ranked()
        texts = [self._finding(source).text for source in ranked.index]
        table = ranked.assign(finding=texts)
        return table.set_index("channel")

    def by_kind(self) -> pd.DataFrame:
        """Return a row for each kind of evidence, such as level, the largest first.

        ``contribution`` adds up to ``score - base``.
        """
        sums = self._ledger.by_kind(self._credits)
        return sums.sort_values(key=abs, ascending=False).to_frame("contribution")

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each shapelet and span, the largest contribution first.

        ``start`` and ``length`` say where it lies in this case, and ``feature`` is the
        measurement of it that pushed hardest. ``shapelet`` is -1 for a span, and
        ``channel`` is -1 for all channels.
        """
        largest = np.argsort(-np.abs(self._columns["contribution"]), kind="stable")
        return pd.DataFrame({name: c[largest] for name, c in self._columns.items()})

    def __repr__(self) -> str:
        chances = ", ".join(f"{g} {p:.0%}" for g, p in self.probabilities.items())
        lines = [
            f"{self._heading} ({chances})",
            f"{self.base:7.3f}  base score, of an average training case",
            *self._reasons(_SHOWN),
        ]
        kinds = self.by_kind()["contribution"].round(2)
        kinds = [f"{kind} {push:+.2f}" for kind, push in kinds.items() if push]
        lines += [f"{self.score:7.3f}  score", f"By kind: {', '.join(kinds) or 'none'}"]
        if self._band is not None:
            lines.append(f"Usual: as in 95% of the training cases of {self._reference}")
        return "\n".join(lines)

    @property
    def _heading(self) -> str:
        return f"Grade {self.prediction}"

    @property
    def _reference(self) -> str:
        """The training cases whose readings count as usual."""
        return f"grade {next(iter(self.probabilities))}"

    @property
    def _unit(self) -> str:
        return "Contribution, in grades"

    def _reasons(self, most: int) -> list[str]:
        ranked = self._ranked()["contribution"]
        lines = [
            f"{push:+7.3f}  {self._finding(source).text}"
            for source, push in ranked.iloc[:most].items()
        ]
        if len(rest := ranked.iloc[most:]):
            lines.append(f"{rest.sum():+7.3f}  {len(rest)} more")
        return lines

    @property
    def _band(self) -> np.ndarray | None:
        """The usual readings, as (2, channel, evenly spaced point)."""
        return self._usual["ranges"].get("readings")

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.series, self._usual, self._terms)

    def _ranked(self) -> pd.DataFrame:
        """Each ``channel`` and its ``contribution``, indexed by its number."""
        table = self._ledger.by_source(self._credits).reset_index(name="contribution")
        return table.sort_values(
            "contribution", key=abs, ascending=False, kind="stable"
        )

    def _finding(self, source: int) -> Finding:
        if source >= len(self.series):
            name = self._ledger.sources[source]
            if name not in self._statics:
                return Finding(
                    "features of no one channel" if name == REST else name, 0, 0
                )
            value = self._statics[name].iloc[0]
            text = f"{value:.6g}" if isinstance(value, float) else value
            return Finding(f"{name} is {'missing' if pd.isna(value) else text}", 0, 0)
        credits = self._ledger.of_source(source, self._credits)
        start, length = (
            self._columns[c][credits["owner"]] for c in ("start", "length")
        )
        return self._reader.find(
            source, credits.assign(start=start, stop=start + length)
        )
