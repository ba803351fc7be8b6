"""Lower bounds on the distances from a panel of 16 cases to eight others."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numba.extending import register_jitable

from aeon_ordinal._compile import kernel
from aeon_ordinal._lanes import WIDTH, Vector, full, if_less, load, repeat, store, total

ROWS = 8  # enough independent sums to keep the vector units busy

# Rounding values under 4 to single precision moves a sum of k squared differences by
# less than RELATIVE times itself plus k times ABSOLUTE.
RELATIVE, ABSOLUTE = 1e-4, 1e-9
_SUMMING = 2e-7  # and adding them up, by k times this share

# LLVM inlines these. Inlined by numba, they would count references in every loop.
inlined = njit(forceinline=True, error_model="numpy")


class CodedLabels(NamedTuple):
    """Class numbers, and whether class b is a negative of class a, at ``[a, b]``."""

    codes: np.ndarray
    negatives: np.ndarray


class Points(NamedTuple):
    """The cases on some features, in both precisions. Single rows are padded."""

    exact: np.ndarray
    single: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray, features: Sequence[int] | None = None) -> Self:
        """Lay out the chosen features, or all, with each one's numbers adjacent."""
        if features is not None:
            table = table.take(np.asarray(features, np.intp), axis=2)
        exact = np.require(table.swapaxes(1, 2), requirements=["C", "W"])
        exact = exact.reshape(len(table), -1)
        single = np.zeros((len(exact) + ROWS, exact.shape[1]), np.float32)
        single[: len(exact)] = exact
        return cls(exact, single)


@kernel
def fill_panel(single: np.ndarray, cases: np.ndarray, panel: np.ndarray) -> None:
    """Put each case in a lane of the panel."""
    for lane, case in enumerate(cases):
        for column in range(single.shape[1]):
            panel[column, lane] = single[case, column]


@kernel
def lane_bits(relation: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each class, a bit for each lane whose class is related to it."""
    bits = np.zeros(len(relation), np.int64)
    for lane, code in enumerate(codes):
        for other in range(len(relation)):
            bits[other] |= np.int64(relation[code, other]) << lane
    return bits


@kernel
def add_square(sums: Vector, left: Vector, right: Vector) -> Vector:
    difference = left - right
    return sums + difference * difference


@kernel
def larger(left: Vector, right: Vector | float) -> Vector:
    return if_less(right, left, left, right)


@kernel
def smaller(left: Vector, right: Vector | float) -> Vector:
    return if_less(left, right, left, right)


@inlined
def _sums(
    panel: np.ndarray, single: np.ndarray, row: int, start: int, stop: int
) -> tuple[Vector, ...]:
    """The panel's distances to eight rows, on a range of columns."""
    a = b = c = d = e = f = g = h = full(0)
    step = single.shape[1]
    for column in range(start, stop):
        lanes, at = load(panel, column * WIDTH), row * step + column
        a = add_square(a, lanes, repeat(single, at))
        b = add_square(b, lanes, repeat(single, at + step))
        c = add_square(c, lanes, repeat(single, at + 2 * step))
        d = add_square(d, lanes, repeat(single, at + 3 * step))
        e = add_square(e, lanes, repeat(single, at + 4 * step))
        f = add_square(f, lanes, repeat(single, at + 5 * step))
        g = add_square(g, lanes, repeat(single, at + 6 * step))
        h = add_square(h, lanes, repeat(single, at + 7 * step))
    return a, b, c, d, e, f, g, h


@kernel
def _floor(sums: Vector, excused: Vector | float, n_columns: int) -> Vector:
    shrunk = sums * (1 - RELATIVE - _SUMMING * n_columns)
    return larger(shrunk - excused - ABSOLUTE * n_columns, 0)


@register_jitable
def ceiling[L: (float, np.ndarray, Vector)](length: L, n_columns: int) -> L:
    """The most that a distance can be in the other precision."""
    return length * (1 + 2 * (RELATIVE + _SUMMING * n_columns)) + ABSOLUTE * n_columns


@inlined
def floors(panel: np.ndarray, single: np.ndarray, row: int, out: np.ndarray) -> None:
    """Bound the panel's distances to the eight rows from ``row``."""
    sums = _sums(panel, single, row, 0, len(panel))
    for i in range(ROWS):
        store(out, i * WIDTH, _floor(sums[i], 0, len(panel)))


@inlined
def floors_without(
    panel: np.ndarray, single: np.ndarray, row: int, block: int, out: np.ndarray
) -> None:
    """The same, whichever block of columns is left out. ``out`` has 16 rows."""
    for i in range(2 * ROWS):
        store(out, i * WIDTH, full(0))
    for start in range(0, len(panel), block):
        sums = _sums(panel, single, row, start, min(start + block, len(panel)))
        for i in range(ROWS):
            whole, most = i * WIDTH, (ROWS + i) * WIDTH
            store(out, whole, load(out, whole) + sums[i])
            store(out, most, larger(load(out, most), sums[i]))
    for i in range(ROWS):
        whole, most = i * WIDTH, (ROWS + i) * WIDTH
        store(out, whole, _floor(load(out, whole), load(out, most), len(panel)))


@inlined
def distance(exact: np.ndarray, case: int, other: int) -> float:
    n_columns = exact.shape[1]
    whole, result = n_columns - n_columns % WIDTH, 0.0
    if whole:
        left, right = case * n_columns, other * n_columns
        gaps = load(exact, left) - load(exact, right)
        sums = gaps * gaps
        for at in range(WIDTH, whole, WIDTH):
            sums = add_square(sums, load(exact, left + at), load(exact, right + at))
        result = total(sums)
    for column in range(whole, n_columns):
        result += (exact[case, column] - exact[other, column]) ** 2
    return result
