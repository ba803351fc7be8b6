"""A log's readings on a grid of steps. Each place depends on earlier rows alone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.utils import gen_batches

from aeon_ordinal._layout import Gap
from aeon_ordinal.datasets._rows import Rows, changes

_APART = 0.75  # of a step: a row this long after the last is counted from afresh
_HALF = 0.5 - 1e-6  # a row halfway goes to the earlier step, whatever the round-off
_BLOCK = 2**16  # points copied at a time, so that no second copy of X is needed
_FIRST_LIFE = 10  # windows' lengths, for a reading whose channel's rate is unknown


class Grid:
    """Cells, which are the steps that have readings, in stretches with no long gap.

    ``live`` lists the sorted rows that have any reading. For each cell, ``lasts`` has
    its last row, ``places`` its step and ``stretches`` the number of its stretch.
    """

    def __init__(
        self, rows: Rows, live: np.ndarray, step: Gap | None, max_gap: float
    ) -> None:
        self.rows, self.source = rows, rows.order[live]
        opens = changes(rows.cases[live])
        places = _places(rows.times[live], opens, step)
        self.is_first = is_first = changes(places)
        self.lasts, self.places = live[np.roll(is_first, -1)], places[is_first]
        breaks = opens[is_first]
        breaks[1:] |= np.diff(self.places) - 1 > max_gap
        self.stretches = breaks.cumsum(dtype=np.int32) - 1
        self.origins = self.places[breaks]  # of the stretches

    def full(self, length: int) -> np.ndarray:
        """Return the cells that have room for a window behind them."""
        return np.flatnonzero(self.places - self.origins[self.stretches] >= length - 1)

    def thin(self, ends: np.ndarray, length: int, stride: int) -> np.ndarray:
        """Keep the first of these cells in each stride, and each stretch's last."""
        stretches = self.stretches[ends]
        strides = (self.places[ends] - self.origins[stretches] - (length - 1)) // stride
        opens = changes(stretches)
        return ends[opens | changes(strides) | np.roll(opens, -1)]

    def cut(
        self, channels: list[np.ndarray], ends: np.ndarray, length: int
    ) -> np.ndarray:
        """Cut the windows that end at these cells, given the table's columns."""
        if not len(ends):
            return np.empty((0, len(channels), length))
        spots = self._spots(length)
        line = np.full(spots[-1] + 1, np.nan)
        windows, starts = sliding_window_view(line, length), spots[ends] - (length - 1)
        X = np.empty((len(ends), len(channels), length))
        for channel, column in enumerate(channels):
            line[spots] = values = self._means(column[self.source])
            for block in gen_batches(len(ends), _BLOCK // length + 1):
                X[block, channel] = windows[starts[block]]
            if (bare := np.flatnonzero(np.isnan(X[:, channel, 0]))).size:
                X[bare, channel, 0] = self._current(values, ends[bare], length)
        return X

    def _spots(self, length: int) -> np.ndarray:
        """Lay the cells along one line, with no more of each gap than a window sees."""
        moves = np.diff(self.places, prepend=0).clip(max=length)
        moves[changes(self.stretches)] = 1
        return moves.cumsum()

    def _means(self, readings: np.ndarray) -> np.ndarray:
        if len(readings) == len(self.places):
            return readings
        known = ~np.isnan(readings)
        cells = self.is_first.cumsum()[known] - 1
        sums = np.bincount(cells, readings[known], len(self.places))
        with np.errstate(invalid="ignore"):  # a cell with no reading is NaN
            return sums / np.bincount(cells, minlength=len(sums))

    def _current(self, values: np.ndarray, ends: np.ndarray, length: int) -> np.ndarray:
        """Return the reading before each window, if the next was not due at its start.

        So a slow channel reaches every window, and a dead one does not.
        """
        if not (known := np.flatnonzero(~np.isnan(values))).size:
            return np.full(len(ends), np.nan)
        places, stretches = self.places[known], self.stretches[known]
        lives = np.diff(places, prepend=0)
        lives[changes(stretches)] = _FIRST_LIFE * length
        starts = self.places[ends] - (length - 1)
        at = np.searchsorted(places, starts) - 1
        current = (at >= 0) & (stretches[at] == self.stretches[ends])
        current &= starts - places[at] < lives[at]
        return np.where(current, values[known[at]], np.nan)


def _places(times: np.ndarray, opens: np.ndarray, step: Gap | None) -> np.ndarray:
    """Number the rows' steps, rising through all the cases.

    As in ``from_long``, a gap counts as the nearest number of steps, so that a clock
    may drift. Rows much closer than a step are measured from the first of their run.
    """
    if step is None:
        return (opens | changes(times)).cumsum()
    anchors = opens.copy()
    anchors[1:] |= np.diff(times) / step >= _APART
    since = times[anchors][anchors.cumsum()[:-1] - 1]
    offsets = np.r_[1, (times[1:] - since) / step + _HALF].astype(np.int64)
    # Moves are from the previous row, whose own offset is nil if it is an anchor.
    offsets[1:] -= offsets[:-1] * ~anchors[:-1]
    offsets[opens] = 1
    return offsets.cumsum()
