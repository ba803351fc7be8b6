"""CD-Cover: how well the cases that contain a word single out a grade."""

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._packed import Packed

_BLOCK = 64  # cases searched at once, a bit each


@kernel
def cd_cover(coverage: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """Score each row of (word, grade) counts of covered cases.

    ``sizes`` counts the cases of every grade on the scale, empty grades included.
    """
    n_grades = len(sizes)
    scores = np.empty(len(coverage))
    for word in range(len(coverage)):
        n = sum1 = sum2 = first = second = 0.0
        for rank in range(n_grades):
            covered = coverage[word, rank]
            n += covered
            sum1 += covered * rank
            sum2 += covered * rank * rank
            rate = covered / sizes[rank] if covered else 0.0
            if rate > first:
                first, second = rate, first
            elif rate > second:
                second = rate
        variance = (n * sum2 - sum1 * sum1) / (n * n)
        concentration = 1 - 4 * variance / ((n_grades - 1) * (n_grades - 1))
        scores[word] = alpha * concentration + (1 - alpha) * (first - second)
    return scores


class WordIndex:
    """Finds the cases whose SAX series contain a word."""

    def __init__(self, sax: Packed, ranks: np.ndarray, n_grades: int) -> None:
        self.sax, self.ranks, self.n_grades = sax, ranks, n_grades
        self.widths = np.maximum.reduceat(sax.lengths, range(0, len(ranks), _BLOCK))
        self.firsts = np.cumsum(self.widths) - self.widths
        shape = (sax.n_channels, int(sax.values.max()) + 1, self.widths.sum())
        self.bits = np.zeros(shape, np.uint64)
        _set_bits(sax.values, sax.offsets, self.firsts, self.bits)

    def coverage(
        self,
        cases: np.ndarray,
        channels: np.ndarray,
        starts: np.ndarray,
        lengths: np.ndarray,
    ) -> np.ndarray:
        """Count, by grade, the cases that contain each of these substrings."""
        points = self.sax.starts(cases, channels) + starts
        found = np.empty((len(cases), len(self.widths)), np.uint64)
        _find(
            self.sax.values, points, lengths, channels,
            self.bits, self.firsts, self.widths, found,
        )  # fmt: skip
        counts = [np.bitwise_count(found & mask).sum(axis=1) for mask in self._masks()]
        return np.array(counts, np.int32).T.copy()

    def _masks(self) -> np.ndarray:
        """For each grade, a bit for each of its cases."""
        members = np.zeros((self.n_grades, len(self.widths) * _BLOCK), bool)
        members[self.ranks, np.arange(len(self.ranks))] = True
        return np.packbits(members, axis=1, bitorder="little").view("<u8")


@kernel
def _set_bits(
    symbols: np.ndarray, offsets: np.ndarray, firsts: np.ndarray, bits: np.ndarray
) -> None:
    for row in range(len(offsets) - 1):
        case, channel = row // len(bits), row % len(bits)
        bit = np.uint64(1) << np.uint64(case % _BLOCK)
        for t in range(offsets[row + 1] - offsets[row]):
            bits[channel, symbols[offsets[row] + t], firsts[case // _BLOCK] + t] |= bit


@kernel
def _find(
    words: np.ndarray,
    points: np.ndarray,
    lengths: np.ndarray,
    channels: np.ndarray,
    bits: np.ndarray,
    firsts: np.ndarray,
    widths: np.ndarray,
    found: np.ndarray,
) -> None:
    for word in range(len(lengths)):
        first, length, channel = points[word], lengths[word], channels[word]
        # Both ends and the middle, far apart, rule out most places in one test.
        middle, last = length // 2, length - 1
        head = bits[channel, words[first]]
        body = bits[channel, words[first + middle], middle:]
        tail = bits[channel, words[first + last], last:]
        for block in range(len(widths)):
            seen = np.uint64(0)
            for place in range(firsts[block], firsts[block] + widths[block] - last):
                t = np.uint64(place)
                alive, j = head[t] & body[t] & tail[t] & ~seen, 1
                while alive and j < last:
                    alive &= bits[channel, words[first + j], place + j]
                    j += 1
                seen |= alive
            found[word, block] = seen
