"""What a channel showed, in a sentence."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aeon_ordinal._features.plain import BAND, measure, to_points
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.classification._usual import Usual

_WORTH_SAYING = 0.25  # of the push of the channel's strongest kind of evidence
_CLOSE = 0.8  # of the density of push in the best place
_NOUNS = {"other": "features", "correlation": "cross-correlation"}
_BELOW_AND_ABOVE = {
    "level": ("is low", "is high"),
    "trend": ("is falling", "is rising"),
    "variability": ("varies less than usual", "varies more than usual"),
    BAND: ("has low power", "has high power"),
}


class Finding(NamedTuple):
    """A sentence, and the readings that it speaks of."""

    text: str
    start: int
    stop: int
    is_telling: bool = False


class Reader:
    """Looks at a case where the model did, and compares it with the lowest grade."""

    def __init__(self, series: np.ndarray, usual: Usual, terms: Terms) -> None:
        self.length, self.usual, self.terms = series.shape[1], usual, terms
        self.dead = np.isnan(series[:, 0])
        self.statistics = measure(series, usual["spans"], usual["bands"])

    def find(self, channel: int, credits: pd.DataFrame) -> Finding:
        """Word the strongest evidence that is unusual, or else the strongest of all.

        ``credits`` has the ``kind``, place and ``credit`` of the channel's columns.
        """
        pushes = credits["credit"].to_numpy() * np.sign(credits["credit"].sum())
        name = self.terms.channels[channel]
        if self.dead[channel]:
            return Finding(f"{name} has no readings, so it was estimated", 0, 0)
        if not pushes.any():
            return Finding(f"{name} has no effect", 0, 0)
        codes, kinds = pd.factorize(credits["kind"])
        totals = np.bincount(codes, pushes)
        findings = [
            self._read(channel, kinds[k], credits[codes == k], pushes[codes == k])
            for k in np.argsort(-totals)
            if totals[k] >= _WORTH_SAYING * totals.max()
        ]
        return max(findings, key=lambda finding: finding.is_telling)

    def _read(
        self, channel: int, kind: str, credits: pd.DataFrame, pushes: np.ndarray
    ) -> Finding:
        name, start, stop = self.terms.channels[channel], 0, self.length
        limits = credits[["low", "high"]].to_numpy()
        known = ~np.isnan(limits[:, 0])
        excess = self._excess(channel, kind)
        if kind == BAND:
            if pushes[known].sum() <= 0:
                return Finding(f"the spectrum of {name}", start, stop)
            place = _pick(self.usual["bands"], 2 * limits[known], pushes[known], excess)
            band = self.terms.band(*self.usual["bands"][place] / 2)
            what, where = "power", f"at {band}" if place else "over all frequencies"
        else:
            spans = credits[["start", "stop"]].to_numpy() / self.length
            spans = np.where(known[:, None], limits, spans)
            place = _pick(self.usual["spans"], spans, pushes, excess)
            start, stop = map(int, to_points(self.usual["spans"][place], self.length))
            what = _NOUNS.get(kind, kind)
            where = self.terms.during(start, stop, self.length)
        if excess is None:
            return Finding(f"the {what} of {name} {where}", start, stop)
        if not excess[place]:
            return Finding(f"{name} has its usual {what} {where}", start, stop)
        value, is_above = self.statistics[kind][channel, place], excess[place] > 0
        verb = _BELOW_AND_ABOVE[kind][int(is_above)]
        if kind == "trend" and value * excess[place] <= 0:
            verb = f"{'falls' if is_above else 'rises'} less than usual"
        if kind == "level":
            bounds = self.usual["ranges"][kind][:, channel, place]
            where += f" ({_against(value, *bounds)})"
        # Power in the lowest band is a drift, which a trend or a level words better.
        is_drift = kind == BAND and self.usual["bands"][place, 0] == 0
        return Finding(f"{name} {verb} {where}", start, stop, not is_drift)

    def _excess(self, channel: int, kind: str) -> np.ndarray | None:
        """How far each place lies above or below its usual range, in its widths."""
        if kind not in self.statistics.keys() & self.usual["ranges"]:
            return None
        values = self.statistics[kind][channel]
        low, high = self.usual["ranges"][kind][:, channel]
        nearest = values.clip(low, high)
        gaps = np.where(np.isclose(values, nearest, 1e-12, 0), 0, values - nearest)
        return gaps / np.where(high > low, high - low, 1)


def _pick(
    places: np.ndarray, spans: np.ndarray, pushes: np.ndarray, excess: np.ndarray | None
) -> int:
    """Pick the place with most push for the square root of its size.

    So a push that is spread evenly picks the whole, and a quarter must hold half of it.
    If that place is unusual, the most unusual of it and its close rivals wins.
    """
    starts, stops = places.T[:, :, None]
    overlaps = np.minimum(stops, spans[:, 1]) - np.maximum(starts, spans[:, 0])
    held = overlaps.clip(0) @ (pushes / np.diff(spans)[:, 0].clip(1e-9))
    density = held / np.sqrt(stops - starts)[:, 0]
    best = density.argmax()
    if excess is None or not excess[best]:
        return int(best)
    rivals = density >= _CLOSE * density[best]
    return int((rivals * excess * np.sign(excess[best])).argmax())


def _against(value: float, low: float, high: float) -> str:
    """Write a value and a range, with the digits needed to tell them apart."""
    gap = min(abs(value - low), abs(value - high), (high - low) / 10 or np.inf)
    digits = -int(np.floor(np.log10(gap)))
    mean, least, most = (f"{round(x, digits) + 0.0:.12g}" for x in (value, low, high))
    return f"mean {mean}, usually {least} to {most}"
