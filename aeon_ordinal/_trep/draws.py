"""All that is left to chance in training, drawn from a private generator."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_DROPOUT = 0.1
_MOST_MASKED = 0.5  # the greatest chance that a single step is masked
_RUNS, _LONGEST_RUN = 2, 0.25  # the masked runs in a series, and their share of it
_MOST_PAIRS = 800


class Views(NamedTuple):
    """Two overlapping crops of each series in a batch."""

    cases: np.ndarray
    steps: np.ndarray  # (step, series) places in time, of one view and then the other
    visible: np.ndarray  # (step, series)
    n_first: int  # the first view ends with the overlap, and the second starts with it
    n_shared: int


class Pairs(NamedTuple):
    """What the two heads are asked at one scale. A cell is ``step * B + series``."""

    cells: np.ndarray  # (2, pair): whose divergence to tell
    steps: np.ndarray  # (2, pair): from which step to predict which
    views: np.ndarray  # (series,): in which view to do so


def dropout(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return (rng.random(shape, np.float32) >= _DROPOUT) * np.float32(1 / (1 - _DROPOUT))


def batches(
    lengths: np.ndarray, period: int, size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Deal cases for ever. A long case counts once for each period that it holds."""
    pool = np.repeat(np.arange(len(lengths)), np.maximum(lengths // period, 1))
    size = min(size, len(pool))
    while True:
        yield from rng.permutation(pool)[: len(pool) // size * size].reshape(-1, size)


def usual_crop(lengths: np.ndarray, period: int) -> int:
    return int(np.clip(np.median(lengths), 2, period))


def draw_visible(
    n_steps: int, n_series: int, span: int, rng: np.random.Generator
) -> np.ndarray:
    """Mask single steps and runs. Series differ, from nearly whole to mostly masked."""
    singly = rng.random((n_steps, n_series)) < rng.uniform(0, _MOST_MASKED, n_series)
    shape = max(1, round(_RUNS * n_steps / span)), 1, n_series
    centres = rng.uniform(0, n_steps, shape)
    radii = rng.uniform(0, _LONGEST_RUN * span / 2, shape)
    in_runs = (abs(np.arange(n_steps)[:, None] - centres) < radii).any(axis=0)
    return ~(singly | in_runs)


def draw_views(
    cases: np.ndarray,
    lengths: np.ndarray,
    period: int,
    rng: np.random.Generator,
    mask_runs: bool = True,
) -> Views:
    """Crop to fit the batch's median length. Steps past a case's end are masked."""
    lengths = lengths[cases]
    span = usual_crop(lengths, period)
    n_shared = rng.integers(2, span + 1)
    start = rng.integers(span - n_shared + 1)
    left, right = rng.integers(start + 1), rng.integers(start + n_shared, span + 1)
    shifts = rng.integers(-left, np.maximum(lengths, span) - right + 1)
    steps = np.r_[left : start + n_shared, start:right][:, None] + shifts
    if mask_runs:
        visible = draw_visible(len(steps), len(cases), span, rng)
    else:
        visible = rng.random(steps.shape) >= _MOST_MASKED
    visible &= steps < lengths
    return Views(cases, steps, visible, int(start + n_shared - left), int(n_shared))


def draw_pairs(
    n_steps: int, n_series: int, max_shift: int, rng: np.random.Generator
) -> Pairs:
    n_cells = n_steps * n_series
    count = min(_MOST_PAIRS, n_cells) // 2
    apart = rng.choice(n_cells, (2, count), replace=False)
    same = np.tile(rng.choice(n_cells, count, replace=False), (2, 1))
    known = rng.integers(n_steps, size=max(1, _MOST_PAIRS // n_series))
    wanted = rng.integers(
        np.maximum(known - max_shift, 0), np.minimum(known + max_shift + 1, n_steps)
    )
    views = rng.integers(2, size=n_series)
    return Pairs(np.hstack([apart, same]), np.array([known, wanted]), views)
