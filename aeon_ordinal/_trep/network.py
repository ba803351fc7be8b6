"""The encoder and the time embeddings, as functions of a dict of weights."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, Self

import numpy as np
import torch
from torch import Tensor

from aeon_ordinal._trep.convolution import Convolution, Run, Shift, shifts_of

Weights = dict[str, Tensor]

PROJECTION_DIMS = 64
_HIDDEN_DIMS = (64, 128, 256, 256, 256, 256, 128, 128, 128, 128)
_BIG_DIMS = 32


def new_layer(
    name: str, n_in: int, n_out: int, rng: np.random.Generator, size: int = 1
) -> dict[str, np.ndarray]:
    """Draw a kernel and its bias as torch would."""
    shapes = {name: (size, n_in, n_out), f"{name}.bias": (n_out,)}
    bound = (n_in * size) ** -0.5
    return {
        key: (2 * rng.random(shape, np.float32) - 1) * bound
        for key, shape in shapes.items()
    }


def new_encoder(
    n_channels: int,
    output_dims: int,
    embedding: str | None,
    n_steps: int,
    rng: np.random.Generator,
    hidden_dims: int | None = None,
    time_dims: int = 64,
) -> dict[str, np.ndarray]:
    """Draw the weights for training on about ``n_steps`` steps at a time."""
    weights = new_layer("input", n_channels, PROJECTION_DIMS, rng)
    if embedding == "big":
        weights |= new_layer("time", 1, _BIG_DIMS, rng)
        weights |= new_layer("time.output", _BIG_DIMS, time_dims, rng)
    elif embedding is not None:
        weights |= new_layer("time", 1, time_dims, rng)
    if embedding in ("sine", "cosine"):
        for key in "time", "time.bias":
            weights[key] = rng.standard_normal(weights[key].shape, np.float32)
    extra = time_dims if embedding else 0
    n_in = PROJECTION_DIMS + extra
    widths = [(hidden_dims or dims) + extra for dims in _HIDDEN_DIMS]
    for i, n_out in enumerate([*widths, output_dims]):
        if n_in != n_out or i == len(widths):
            weights |= new_layer(f"{i}.skip", n_in, n_out, rng)
        weights |= new_layer(f"{i}.first", n_in, n_out, rng, 3)
        weights |= new_layer(f"{i}.second", n_out, n_out, rng, 3)
        if 2**i >= n_steps:  # side taps would never train, yet act on longer series
            for key in f"{i}.first", f"{i}.second":
                weights[key] = weights[key][:1].copy()
        n_in = n_out
    return weights


def blocks_of(weights: Weights) -> range:
    return range(sum(name.endswith(".first") for name in weights))


def reach_of(weights: Weights) -> int:
    """The most steps, to either side, on which an output depends."""
    return sum(2 * 2**i for i in blocks_of(weights) if len(weights[f"{i}.first"]) > 1)


def convolve(
    weights: Weights,
    name: str,
    rows: Tensor,
    activate: bool = False,
    shifts: Sequence[Shift] = (),
) -> Tensor:
    kernel, bias = (weights[key].to(rows.dtype) for key in (name, f"{name}.bias"))
    return Convolution.apply(
        rows, kernel, bias, shifts if len(kernel) > 1 else (), activate
    )


def embed_time(
    weights: Weights, embedding: str | None, times: Tensor, dropout: Tensor | int = 1
) -> Tensor:
    """Turn a column of times into rows that sum to 1."""
    if embedding is None:
        return times[:, :0]
    raw = times * weights["time"][0] + weights["time.bias"]
    if embedding == "big":
        raw = convolve(weights, "time.output", raw.relu())
    elif embedding != "small":
        wave = torch.sin if embedding == "sine" else torch.cos
        raw = torch.cat([wave(raw[:, :-1]), raw[:, -1:]], 1)
    gates = raw.sigmoid() * dropout
    return gates / gates.sum(1, keepdim=True)


def join_inputs(
    weights: Weights, values: Tensor, visible: Tensor | int, tau: Tensor
) -> Tensor:
    """Project the values, mask those that are NaN or not visible, and add the times."""
    visible = visible * ~values.isnan().any(1, keepdim=True)
    return torch.cat(
        [convolve(weights, "input", values.nan_to_num()) * visible, tau], 1
    )


class _Addable(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


def residual_block[H: _Addable](
    weights: Weights, i: int, h: H, layer: Callable[[str, H, bool], H]
) -> H:
    """Apply block ``i``, given ``layer(name, h, activate)`` for its dilation."""
    skip = layer(f"{i}.skip", h, False) if f"{i}.skip" in weights else h
    return skip + layer(f"{i}.second", layer(f"{i}.first", h, True), True)


def encode(
    weights: Weights, h: Tensor, runs: Sequence[Run], keep: slice | None = None
) -> Tensor:
    """Encode rows of joined inputs, and return those in ``keep``."""
    for i in blocks_of(weights):
        shifts = shifts_of(runs, 2**i)
        if keep and not shifts:  # from here on, no row looks at another
            h, keep = h[keep], None
        h = residual_block(weights, i, h, partial(convolve, weights, shifts=shifts))
    return h[keep] if keep else h
