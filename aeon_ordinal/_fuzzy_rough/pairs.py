"""Each case's distance to its nearest negative, from one look at each new pair."""

from queue import SimpleQueue

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._fuzzy_rough.screen import (
    ROWS,
    CodedLabels,
    Points,
    distance,
    fill_panel,
    floors,
    floors_without,
    inlined,
    lane_bits,
)
from aeon_ordinal._lanes import WIDTH, below, load, trailing_zeros
from aeon_ordinal._workers import Workers


def nearest(
    points: Points, labels: CodedLabels, known: np.ndarray, first: int, workers: Workers
) -> np.ndarray:
    """Lower ``known`` by every pair that has a case from ``first`` on.

    ``known`` holds distances, or upper bounds on them, for the leading cases.
    """
    return nearest_without(points, labels, known[:, None], first, workers)[:, 0]


def nearest_without(
    points: Points, labels: CodedLabels, known: np.ndarray, first: int, workers: Workers
) -> np.ndarray:
    """The same, where column 1 + f of ``known`` is for all features but f."""
    n_cases, n_columns = points.exact.shape
    n_panels = -((first - n_cases) // WIDTH)
    tasks = workers.split(n_panels, (n_cases - first) * n_cases * (n_columns + 8))
    # A pair updates both of its cases, so each thread needs its own copy.
    copies = np.full((min(workers.n_jobs, len(tasks)), n_cases, known.shape[1]), np.inf)
    copies[:, : len(known)] = known
    idle: SimpleQueue = SimpleQueue()
    for copy in copies:
        idle.put(copy)

    def run(panels: range) -> None:
        copy = idle.get()
        start, stop = first + WIDTH * panels.start, first + WIDTH * panels.stop
        _compare(*points, *labels, start, min(stop, n_cases), copy)
        idle.put(copy)

    workers.map(run, tasks, "Comparing cases")
    return copies[0] if len(copies) == 1 else copies.min(axis=0)


@kernel
def _compare(
    exact: np.ndarray,
    single: np.ndarray,
    codes: np.ndarray,
    negatives: np.ndarray,
    start: int,
    stop: int,
    found: np.ndarray,
) -> None:
    """Compare the cases from ``start`` to ``stop`` with those before them."""
    n_columns, n_features = exact.shape[1], found.shape[1] - 1
    width = n_columns // max(n_features, 1)
    block = width * (1 + n_features // 16)  # wider is cheaper, but rules out fewer
    panel = np.zeros((n_columns, WIDTH), np.float32)
    low = np.empty((2 * ROWS, WIDTH), np.float32)
    limits, without = np.zeros(WIDTH, np.float32), np.empty(n_features)
    for head in range(start, stop, WIDTH):
        cases = np.arange(head, min(head + WIDTH, stop))
        fill_panel(single, cases, panel)
        seekers = lane_bits(negatives, codes[cases])
        sought = lane_bits(negatives.T, codes[cases])
        for lane, case in enumerate(cases):
            limits[lane] = found[case, 0]
        end = head + len(cases)
        for row in range(0, end, ROWS):
            if n_features:
                floors_without(panel, single, row, block, low)
            else:
                floors(panel, single, row, low)
            for other in range(row, min(row + ROWS, end)):
                lanes = load(low, (other - row) * WIDTH)
                forth = below(lanes, load(limits, 0)) & seekers[codes[other]]
                back = below(lanes, found[other, 0]) & sought[codes[other]]
                close = forth | back
                while close:
                    lane = trailing_zeros(close)
                    close &= close - 1
                    case = head + lane
                    whole = distance(exact, case, other)
                    _leave_out(exact, case, other, whole, width, without)
                    if forth >> lane & 1:
                        _lower(found, case, whole, without)
                        limits[lane] = found[case, 0]
                    if back >> lane & 1:
                        _lower(found, other, whole, without)


@inlined
def _leave_out(
    exact: np.ndarray, case: int, other: int, whole: float, width: int, out: np.ndarray
) -> None:
    """The pair's distance without each feature."""
    if width == 1:  # apart, so that it is vectorised
        for feature in range(len(out)):
            out[feature] = whole - (exact[case, feature] - exact[other, feature]) ** 2
    elif len(out):
        out[:] = whole
        for column in range(exact.shape[1]):
            out[column // width] -= (exact[case, column] - exact[other, column]) ** 2


@inlined
def _lower(found: np.ndarray, case: int, whole: float, without: np.ndarray) -> None:
    found[case, 0] = min(found[case, 0], whole)
    for feature in range(len(without)):
        found[case, 1 + feature] = min(found[case, 1 + feature], without[feature])
