"""Channels, times and frequencies in the user's own terms."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from aeon.base import BaseAeonEstimator

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._layout import _is_numbered

_SECONDS = {"d": 86400, "h": 3600, "min": 60, "s": 1, "ms": 1e-3}
# A time column with one of these names counts something, so its name is a unit.
_COUNTED = {
    *("cycle", "step", "sample", "frame", "visit", "round", "flight", "mile"),
    *("second", "minute", "hour", "day", "week", "month", "year"),
}


class Clock(NamedTuple):
    """Turns the numbers of a case's readings into times on an axis."""

    origin: float = 0
    step: float = 1
    label: str = "Time"

    def at(self, readings: np.ndarray | float) -> np.ndarray:
        return self.origin + self.step * np.asarray(readings)


@dataclass(frozen=True)
class Terms:
    """What a model and a case know of their channels and times."""

    channels: tuple[str, ...]
    step: float | pd.Timedelta | None = None
    time_name: str | None = None
    end: float | pd.Timestamp | pd.Timedelta | None = None

    @classmethod
    def numbered(cls, n_channels: int) -> Self:
        return cls(tuple(f"channel {i}" for i in range(n_channels)))

    @classmethod
    def of(cls, model: BaseAeonEstimator, X: object = None) -> Self:
        known = model.metadata_
        terms, step = cls.numbered(known["n_channels"]), known.get("step")
        if known.get("by_name") and not _is_numbered(known["channels"]):
            terms = cls(tuple(known["channels"]))
        name = X.attrs.get("time_name") if is_labelled(X) else None
        return replace(
            terms,
            step=pd.Timedelta(step) if isinstance(step, str) else step,
            time_name=None if name is None else str(name),
        )

    @classmethod
    def of_cases(cls, model: BaseAeonEstimator, X: object, n_cases: int) -> list[Self]:
        terms = cls.of(model, X)
        if terms.step is None or not is_labelled(X) or "end" not in X.coords:
            return [terms] * n_cases
        ends = pd.Index(np.broadcast_to(X["end"].values, n_cases))
        if (ends.dtype.kind in "iuf") == isinstance(terms.step, pd.Timedelta):
            return [terms] * n_cases  # a number has no unit to count durations in
        return [replace(terms, end=end) for end in ends]

    def clock(self, length: int) -> Clock:
        """Return the time axis of a case of this length."""
        if not isinstance(self.step, pd.Timedelta):
            if self.step is None:
                return Clock()
            origin = 0 if self.end is None else self.end - self.step * (length - 1)
            return Clock(float(origin), self.step, self.time_name or "Time")
        unit = self._axis_unit(length)
        label, step = f"Time ({unit})", _seconds(self.step) / _SECONDS[unit]
        if self.end is None:
            return Clock(0, step, label)
        first = self.end - self.step * (length - 1)
        if isinstance(first, pd.Timedelta):
            return Clock(_seconds(first) / _SECONDS[unit], step, label)
        return Clock(0, step, f"{label} from {first}")

    def during(self, start: int, stop: int, length: int) -> str:
        """Say when some of a case's readings were taken."""
        if stop - start >= length:
            return "throughout"
        if stop == length or start == 0:
            which = "last" if start else "first"
            return f"in the {which} {self._lasting(stop - start)}"
        if self.step is None:
            return f"at t = {start}..{stop - 1}"
        first, last = self.clock(length).at(np.array([start, stop - 1]))
        if not isinstance(self.step, pd.Timedelta):
            return f"from {self.time_name or 'time'} {first:.12g} to {last:.12g}"
        if self.end is None or isinstance(self.end, pd.Timedelta):
            first, last = round(first, 3), round(last, 3)
            return f"from {first:.12g} to {last:.12g} {self._axis_unit(length)}"
        first, last = (self.end - self.step * (length - t) for t in (start + 1, stop))
        return f"from {first} to {last}"

    def band(self, low: float, high: float) -> str:
        """Name a band of frequencies, given in cycles for each step."""
        if not isinstance(self.step, pd.Timedelta):
            per = self._noun()
            step = self.step if per and self.step else 1
            return f"{low / step:.3g} to {high / step:.3g} per {per or 'reading'}"
        step = _seconds(self.step)
        hertz = f"{low / step:.3g} to {high / step:.3g} Hz"
        if step < 60:
            return hertz
        # Nobody can picture a few microhertz.
        longest = f"to {_duration(self.step / low)}" if low else "or more"
        return f"{hertz} (periods of {_duration(self.step / high)} {longest})"

    def _axis_unit(self, length: int) -> str:
        return _unit(pd.Timedelta(self.step) * length / 3)  # so that several fit

    def _noun(self) -> str | None:
        noun = (self.time_name or "").lower().removesuffix("s")
        return noun if noun in _COUNTED and self.step is not None else None

    def _lasting(self, n_readings: int) -> str:
        if isinstance(self.step, pd.Timedelta):
            return _duration(self.step * n_readings)
        noun = self._noun()
        count = n_readings * (self.step if noun and self.step else 1)
        noun = noun or "reading"
        return noun if count == 1 else f"{count:g} {noun}s"


def _unit(duration: pd.Timedelta) -> str:
    """The largest unit of which a duration holds at least one."""
    seconds = _seconds(duration)
    return next((unit for unit, size in _SECONDS.items() if seconds >= size), "ms")


def _duration(duration: pd.Timedelta) -> str:
    unit = _unit(duration)
    return f"{_seconds(duration) / _SECONDS[unit]:.4g} {unit}"


def _seconds(duration: pd.Timedelta) -> float:
    return duration / pd.Timedelta(seconds=1)  # total_seconds drops nanoseconds
