"""Dilated convolutions as matrix products that never multiply padding.

Activations are rows of features. A *run* is a block of rows that holds several series
of one length, time by time, so a step in time is a fixed step in rows.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import gelu

from aeon_ordinal._trep.onednn import add_product

CENTRE, BEFORE, AFTER = range(3)  # the taps of a (tap, input, output) kernel

Shift = tuple[int, slice, slice]  # a side tap, the rows it reads and those it adds to

# oneDNN spends about 4 ms and 0.5 MB on each new shape, and every crop has a new
# length. So rows are multiplied in pieces whose sizes are powers of two.
_LEAST_PIECE, _MOST_PIECE = 16, 1024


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


def _pieces(rows: Tensor, shifts: Sequence[Shift]) -> Iterator[Shift]:
    """Add the centre tap, and on a CPU cut each tap's rows into pieces of few sizes."""
    whole = slice(0, len(rows))
    for tap, source, target in (CENTRE, whole, whole), *shifts:
        start, offset = source.start, target.start - source.start
        while size := source.stop - start:
            if rows.is_cpu and size > _LEAST_PIECE:
                size = min(_MOST_PIECE, 1 << size.bit_length() - 1)
            stop = start + size
            yield tap, slice(start, stop), slice(start + offset, stop + offset)
            start = stop


class _Context(Protocol):
    """What autograd carries from the forward pass to the backward."""

    saved_tensors: tuple[Tensor, ...]
    pieces: list[Shift]
    activate: bool

    def save_for_backward(self, *tensors: Tensor) -> None: ...


class Convolution(torch.autograd.Function):
    """A convolution of the rows or, with ``activate``, of their GELU.

    The gradient is by hand, as autograd would copy all the rows for each slice. The
    GELU is computed again for it, which halves what must be kept.
    """

    @staticmethod
    def forward(
        context: _Context,
        rows: Tensor,
        kernel: Tensor,
        bias: Tensor,
        shifts: Sequence[Shift],
        activate: bool,
    ) -> Tensor:
        context.save_for_backward(rows, kernel)
        context.pieces, context.activate = list(_pieces(rows, shifts)), activate
        rows = gelu(rows) if activate else rows
        out, taps = bias.repeat(len(rows), 1), kernel.unbind()
        for tap, source, target in context.pieces:
            add_product(out[target], rows[source], taps[tap])
        return out

    @staticmethod
    def backward(
        context: _Context, gradient: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, None, None]:  # type: ignore[override]
        (given, kernel), gradient = context.saved_tensors, gradient.contiguous()
        rows = gelu(given) if context.activate else given
        by_rows, by_kernel = torch.zeros_like(rows), torch.zeros_like(kernel)
        taps, by_taps = kernel.mT.unbind(), by_kernel.unbind()
        for tap, source, target in context.pieces:
            piece = gradient[target]
            add_product(by_taps[tap], rows[source].T, piece)
            add_product(by_rows[source], piece, taps[tap])
        if context.activate:
            torch.ops.aten.gelu_backward(by_rows, given, grad_input=by_rows)
        return by_rows, by_kernel, gradient.sum(0), None, None
