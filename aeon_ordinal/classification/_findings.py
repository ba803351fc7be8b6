"""What a channel showed, in a sentence."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.classification._usual import Usual, measure, to_points

_WORTH_SAYING = 0.25  # of the push of the channel's strongest kind of evidence
_BELOW_AND_ABOVE = {
    "level": ("is low", "is high"),
    "trend": ("is falling", "is rising"),
    "variability": ("varies less than usual", "varies more than usual"),
    "frequency band": ("has low power", "has high power"),
}


class Finding(NamedTuple):
    """A sentence, and the readings that it speaks of."""

    text: str
    start: int
    stop: int
    is_unusual: bool = False


class Reader:
    """Looks at a case where the model did, and compares it with the lowest grade."""

    def __init__(self, series: np.ndarray, usual: Usual, terms: Terms) -> None:
        self.length, self.usual, self.terms = series.shape[1], usual, terms
        self.statistics = measure(series, usual)

    def find(self, channel: int, credits: pd.DataFrame) -> Finding:
        """Word the strongest evidence that is unusual, or else the strongest of all.

        ``credits`` has the ``kind``, place and ``credit`` of the channel's columns.
        """
        pushes = credits["credit"].to_numpy() * np.sign(credits["credit"].sum())
        if not pushes.any():
            return Finding(f"{self.terms.channels[channel]} has no effect", 0, 0)
        codes, kinds = pd.factorize(credits["kind"])
        totals = np.bincount(codes, pushes)
        findings = [
            self._read(channel, kinds[k], credits[codes == k], pushes[codes == k])
            for k in np.argsort(-totals)
            if totals[k] >= _WORTH_SAYING * totals.max()
        ]
        return max(findings, key=lambda finding: finding.is_unusual)

    def _read(
        self, channel: int, kind: str, credits: pd.DataFrame, pushes: np.ndarray
    ) -> Finding:
        name, start, stop = self.terms.channels[channel], 0, self.length
        if kind == "frequency band":
            bands = 2 * credits[["low", "high"]].to_numpy()
            known = ~np.isnan(bands[:, 0])
            if pushes[known].sum() <= 0:
                return Finding(f"{name}: its spectrum", start, stop)
            place = _densest(self.usual["bands"], bands[known], pushes[known])
            what = "power"
            where = f"at {self.terms.band(*self.usual['bands'][place] / 2)}"
        else:
            spans = credits[["start", "stop"]].to_numpy() / self.length
            place = _densest(self.usual["spans"], spans, pushes)
            start, stop = map(int, to_points(self.usual["spans"][place], self.length))
            what, where = kind, self.terms.during(start, stop, self.length)
        plain = Finding(f"{name}: its {what} {where}", start, stop)
        if kind not in self.statistics or kind not in self.usual["ranges"]:
            return plain
        value = self.statistics[kind][channel, place]
        low, high = self.usual["ranges"][kind][:, channel, place]
        if np.isnan(value + low + high):
            return plain
        if low <= value <= high or np.isclose(value, [low, high], 1e-9, 0).any():
            return plain._replace(text=f"{plain.text}, which is in the usual range")
        verb = _BELOW_AND_ABOVE[kind][int(value > high)]
        if kind == "trend" and np.sign(value) != np.sign(value - high):
            verb = f"{'falls' if value > high else 'rises'} less than usual"
        figures = f" ({_against(value, low, high)})" if kind == "level" else ""
        return Finding(f"{name} {verb} {where}{figures}", start, stop, True)


def _densest(places: np.ndarray, spans: np.ndarray, pushes: np.ndarray) -> int:
    """Pick the place with most push for the square root of its size.

    So a push that is spread evenly picks the whole, and a quarter must hold half of it.
    """
    starts, stops = places.T[:, :, None]
    overlaps = np.minimum(stops, spans[:, 1]) - np.maximum(starts, spans[:, 0])
    held = overlaps.clip(0) @ (pushes / np.diff(spans)[:, 0].clip(1e-9))
    return int((held / np.sqrt(stops - starts)[:, 0]).argmax())


def _against(value: float, low: float, high: float) -> str:
    """Write a value and a range, with the digits needed to tell them apart."""
    gap = min(abs(value - low), abs(value - high), (high - low) / 10 or np.inf)
    digits = -int(np.floor(np.log10(gap)))
    mean, least, most = (f"{round(x, digits) + 0.0:.12g}" for x in (value, low, high))
    return f"mean {mean}, usually {least} to {most}"
