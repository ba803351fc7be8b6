"""Dilated convolutions as matrix products that never multiply padding.

Activations are rows of features. A *run* is a block of rows that holds several series
of one length, time by time, so a step in time is a fixed step in rows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

CENTRE, BEFORE, AFTER = range(3)  # the taps of a (tap, input, output) kernel

Shift = tuple[int, slice, slice]  # a side tap, the rows it reads and those it adds to

# oneDNN compiles a kernel for each shape, and every crop has a new length.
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


def product(a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    """``a @ b + bias``. On AMD processors oneDNN is twice as fast as torch's BLAS."""
    if a.is_cpu and a.dtype == torch.float32 and torch.backends.mkldnn.is_available():
        return torch.ops.mkldnn._linear_pointwise(a, b.T, bias, "none", [], "")
    return torch.nn.functional.linear(a, b.T, bias)


def _pieces(rows: Tensor, shifts: list[Shift]) -> list[Shift]:
    """Add the centre tap, and cut each tap's rows into pieces of few sizes."""
    size = _PIECE if rows.is_cpu else len(rows)
    everything = slice(0, len(rows))

    def cut(whole: slice) -> list[slice]:
        starts = range(whole.start, whole.stop, size)
        return [slice(start, min(start + size, whole.stop)) for start in starts]

    return [
        (tap, *piece)
        for tap, source, target in [(CENTRE, everything, everything), *shifts]
        for piece in zip(cut(source), cut(target), strict=True)
    ]


class Convolution(torch.autograd.Function):
    """Autograd would copy all the rows for each slice, so the gradient is by hand."""

    @staticmethod
    def forward(
        context: Any, rows: Tensor, kernel: Tensor, bias: Tensor, shifts: list[Shift]
    ) -> Tensor:
        context.save_for_backward(rows, kernel)
        context.pieces = _pieces(rows, shifts)
        out = bias.repeat(len(rows), 1)
        for tap, source, target in context.pieces:
            out[target].add_(product(rows[source], kernel[tap]))
        return out

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple:  # type: ignore[override]
        rows, kernel = context.saved_tensors
        slope = slope.contiguous()
        by_rows, by_kernel = torch.zeros_like(rows), torch.zeros_like(kernel)
        for tap, source, target in context.pieces:
            by_rows[source].add_(product(slope[target], kernel[tap].T))
            if context.needs_input_grad[1]:
                by_kernel[tap].add_(product(rows[source].T, slope[target]))
        return by_rows, by_kernel, slope.sum(0), None
