"""The encoding of the last step of every sliding window, with little done twice.

That step depends on few places in each layer, so values are computed on demand. One
that cannot feel either end of its window is the same in all the windows that hold it,
and is read from a single pass over the series.
"""

from collections.abc import Callable
from functools import cache, partial

from torch import Tensor
from torch.nn.functional import gelu

from aeon_ordinal._trep.convolution import (
    AFTER,
    BEFORE,
    CENTRE,
    Run,
    shifts_of,
)
from aeon_ordinal._trep.network import Weights, blocks_of, convolve, residual_block
from aeon_ordinal._trep.onednn import add_product


class _Layer:
    """A layer's values in all windows. ``at(place)`` has a row for each window."""

    def __init__(
        self,
        context: int,
        shared: range,
        single_pass: Callable[[], Tensor],
        by_window: Callable[[int], Tensor],
    ) -> None:
        self.context, self.shared = context, shared
        self.single_pass, self.by_window = cache(single_pass), cache(by_window)

    def at(self, place: int) -> Tensor:
        if place in self.shared:
            return self.single_pass()[place : place - self.context or None]
        return self.by_window(place)

    def activate(self) -> _Layer:
        return _Layer(
            self.context,
            self.shared,
            lambda: gelu(self.single_pass()),
            lambda place: gelu(self.at(place)),
        )

    def __add__(self, narrower: _Layer) -> _Layer:
        return _Layer(
            self.context,
            narrower.shared,
            lambda: self.single_pass() + narrower.single_pass(),
            lambda place: self.at(place) + narrower.at(place),
        )


def _convolve(
    weights: Weights, dilation: int, name: str, h: _Layer, activate: bool
) -> _Layer:
    kernel, h = weights[name], h.activate() if activate else h
    reach = dilation if len(kernel) > 1 else 0

    def single_pass() -> Tensor:
        rows = h.single_pass()
        return convolve(
            weights, name, rows, False, shifts_of([Run(len(rows), 1)], dilation)
        )

    def by_window(place: int) -> Tensor:
        out = weights[f"{name}.bias"].repeat(len(h.at(place)), 1)
        add_product(out, h.at(place), kernel[CENTRE])
        for tap, source in (BEFORE, place - reach), (AFTER, place + reach):
            if reach and 0 <= source <= h.context:
                add_product(out, h.at(source), kernel[tap])
        return out

    shared = range(h.shared.start + reach, h.shared.stop - reach)
    return _Layer(h.context, shared, single_pass, by_window)


def encode_windows(
    weights: Weights, inputs: Tensor, context: int, last: Tensor | None = None
) -> Tensor:
    """Encode windows of ``context + 1`` rows. ``last`` replaces each one's last row."""
    shared = range(context + (last is None))
    h = _Layer(context, shared, lambda: inputs, lambda place: last)  # type: ignore[arg-type, return-value]
    for i in blocks_of(weights):
        layer = partial(_convolve, weights, 2**i)
        h = residual_block(weights, i, h, layer)
    return h.at(context)
