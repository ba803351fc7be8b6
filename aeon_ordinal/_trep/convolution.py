"""Dilated convolutions as matrix products that never multiply padding.

Activations are rows of features. A *run* is a block of rows that holds several series
of one length, time by time, so a step in time is a fixed step in rows.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from aeon_ordinal._trep.onednn import product

CENTRE, BEFORE, AFTER = range(3)  # the taps of a (tap, input, output) kernel

Shift = tuple[int, slice, slice]  # a side tap, the rows it reads and those it adds to

# oneDNN compiles a kernel for each shape, and every crop has a new length. So
# training multiplies this many rows at a time.
_PIECE = 512


class Run(NamedTuple):
    n_steps: int
    n_series: int


def shifts_of(runs: Sequence[Run], dilation: int) -> list[Shift]:
    """List the rows that side taps join. A run no longer than the dilation has none."""
    shifts, start = [], 0
    for n_steps, n_series in runs:
        stop, gap = start + n_steps * n_series, dilation * n_series
        if dilation < n_steps:
            early, late = slice(start, stop - gap), slice(start + gap, stop)
            shifts += [(BEFORE, early, late), (AFTER, late, early)]
        start = stop
    return shifts


def _cut(rows: slice, size: int) -> list[slice]:
    starts = range(rows.start, rows.stop, size)
    return [slice(start, min(start + size, rows.stop)) for start in starts]


def _apply(
    rows: Tensor, kernel: Tensor, bias: Tensor | None, sides: list[Shift], size: int
) -> Tensor:
    centres = [product(piece, kernel[CENTRE], bias) for piece in rows.split(size)]
    out = torch.cat(centres) if len(centres) > 1 else centres[0]
    for tap, source, target in sides:
        out[target].add_(product(rows[source], kernel[tap]))
    return out


class _Context(Protocol):
    """What autograd carries from the forward pass to the backward."""

    needs_input_grad: tuple[bool, ...]
    saved_tensors: tuple[Tensor, ...]
    sides: list[Shift]
    size: int

    def save_for_backward(self, *tensors: Tensor) -> None: ...


class Convolution(torch.autograd.Function):
    """Autograd would copy all the rows for each slice, so the gradient is by hand."""

    @staticmethod
    def forward(
        context: _Context,
        rows: Tensor,
        kernel: Tensor,
        bias: Tensor,
        shifts: list[Shift],
    ) -> Tensor:
        size = _PIECE if rows.is_cpu and any(context.needs_input_grad) else len(rows)
        sides = [
            (tap, *piece)
            for tap, source, target in shifts
            for piece in zip(_cut(source, size), _cut(target, size), strict=True)
        ]
        context.save_for_backward(rows, kernel)
        context.sides, context.size = sides, size
        return _apply(rows, kernel, bias, sides, size)

    @staticmethod
    def backward(
        context: _Context, gradient: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, None]:  # type: ignore[override]
        (rows, kernel), sides, size = context.saved_tensors, context.sides, context.size
        gradient, by_kernel = gradient.contiguous(), torch.zeros_like(kernel)
        centres = [(CENTRE, piece, piece) for piece in _cut(slice(0, len(rows)), size)]
        for tap, source, target in centres + sides:
            by_kernel[tap].add_(product(rows[source].T, gradient[target]))
        mirrored = [(tap, target, source) for tap, source, target in sides]
        by_rows = _apply(gradient, kernel.mT, None, mirrored, size)
        return by_rows, by_kernel, gradient.sum(0), None
