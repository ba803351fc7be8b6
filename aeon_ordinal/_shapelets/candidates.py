"""Substrings of SAX series as candidate shapelets: drawing and sifting them."""

from collections.abc import Iterator, Sequence
from math import gcd
from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._packed import Packed

_SORTED_EACH = 32  # candidates that are sorted at first, for each one that is wanted


class Candidates(NamedTuple):
    """Substrings of SAX series, counted in symbols, and their scores."""

    cases: np.ndarray
    channels: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    scores: np.ndarray

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*batches, strict=True)))

    def take(self, index: np.ndarray | slice) -> Self:
        return type(self)(*(field[index] for field in self))

    def best_first(self) -> Self:
        """Sort by score. Ties keep their order."""
        return self.take(np.argsort(-self.scores, kind="stable"))

    def without_overlaps(self, sax: Packed, count: int) -> Self:
        """Keep the best ``count`` that overlap no better kept one in their series."""
        size = _SORTED_EACH * max(1, count)
        while True:  # the rest are sorted only if the best few do not give enough
            rest = max(0, len(self.scores) - size)
            floor = np.partition(self.scores, rest)[rest] if rest else -np.inf
            best = self.take(np.flatnonzero(self.scores >= floor)).best_first()
            keep, taken = (
                np.zeros(len(best.cases), bool),
                np.zeros(len(sax.values), bool),
            )
            points = sax.starts(best.cases, best.channels) + best.starts
            _claim(points, best.lengths, int(count), taken, keep)
            if not rest or np.count_nonzero(keep) == count:
                return best.take(np.flatnonzero(keep))
            size *= 8


class Substrings:
    """Numbers all the substrings of allowed lengths, to draw each at most once."""

    def __init__(self, sax: Packed, shortest: int, longest: int) -> None:
        self.n_channels = sax.n_channels
        self.sizes = np.diff(sax.offsets)
        # A length with c starts has c - 1 longer ones, with c(c - 1)/2 starts in all.
        self.too_long = _triangle(self.sizes - longest)
        counts = _triangle(self.sizes - shortest + 1) - self.too_long
        self.firsts = np.cumsum(counts) - counts
        self.count = int(counts.sum())

    def __getitem__(self, numbers: np.ndarray) -> Candidates:
        rows = np.searchsorted(self.firsts, numbers, side="right") - 1
        within = numbers - self.firsts[rows] + self.too_long[rows]
        longer = ((np.sqrt(8.0 * within + 1) - 1) // 2).astype(np.int64)
        return Candidates(
            *np.divmod(rows, self.n_channels),
            starts=within - _triangle(longer),
            lengths=self.sizes[rows] - longer,
            scores=np.zeros(len(rows)),
        )

    def shuffled(
        self, budget: int, batch: int, rng: np.random.RandomState
    ) -> Iterator[Candidates]:
        """Draw batches in a random order that needs no memory of past draws."""
        count = self.count
        # A stride near the golden section spreads any run of draws evenly.
        first = int(rng.uniform() * count)
        stride = int(count * 0.6180339887 + rng.uniform() * count**0.5)
        while gcd(stride, count) != 1:
            stride += 1
        steps = np.array([step * stride % count for step in range(min(batch, budget))])
        for done in range(0, budget, batch):
            start = (first + done * stride) % count
            yield self[(start + steps[: budget - done]) % count]


def _triangle(n: np.ndarray) -> np.ndarray:
    return np.maximum(n, 0) * (n + 1) // 2


class BloomFilter:
    """Remembers words. Within its capacity, it mistakes under 1 in 4,000 for seen."""

    def __init__(self, capacity: int) -> None:
        self.bits = np.zeros(4 * capacity + 64, np.uint8)

    def add(self, sax: Packed, words: Candidates) -> np.ndarray:
        """Add the words in turn, and say which were new."""
        new = np.zeros(len(words.cases), bool)
        points = sax.starts(words.cases, words.channels) + words.starts
        _add_words(sax.values, points, words.lengths, words.channels, self.bits, new)
        return new


@kernel
def _add_words(
    symbols: np.ndarray,
    points: np.ndarray,
    lengths: np.ndarray,
    channels: np.ndarray,
    bits: np.ndarray,
    new: np.ndarray,
) -> None:
    odd, shift = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)
    for word in range(len(points)):
        state = np.uint64(channels[word] + 1) * odd
        for t in range(points[word], points[word] + lengths[word]):
            state = ((state ^ state >> shift) + np.uint64(symbols[t] + 1)) * odd
        for _ in range(4):
            state = (state ^ state >> shift) * odd
            bit = np.int64(state >> shift) % (8 * len(bits))
            new[word] |= not bits[bit >> 3] >> (bit & 7) & 1
            bits[bit >> 3] |= 1 << (bit & 7)


@kernel
def _claim(
    points: np.ndarray,
    lengths: np.ndarray,
    count: int,
    taken: np.ndarray,
    keep: np.ndarray,
) -> None:
    for i in range(len(points)):
        t, stop = points[i], points[i] + lengths[i]
        while t < stop and not taken[t]:
            t += 1
        if t == stop:
            for t in range(points[i], stop):
                taken[t] = True
            keep[i] = True
            count -= 1
            if count == 0:
                return
