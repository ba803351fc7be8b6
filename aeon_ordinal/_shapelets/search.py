"""The exact and the random search for shapelets."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from time import perf_counter

import numpy as np
from sklearn.utils import gen_batches
from tqdm import tqdm

from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets.candidates import BloomFilter, Candidates, Substrings
from aeon_ordinal._shapelets.cdcover import WordIndex, cd_cover
from aeon_ordinal._shapelets.distance import Shapelets, distances
from aeon_ordinal._shapelets.quality import BY_DISTANCE
from aeon_ordinal._shapelets.suffixes import visit_words
from aeon_ordinal._workers import Workers

_MOST_REMEMBERED = 2**24  # words for which the Bloom filter is sized: 64 MB


@dataclass
class Search:
    """Training series, their SAX form, and what makes a substring a good shapelet."""

    series: Packed
    sax: Packed
    window: int
    ranks: np.ndarray
    n_grades: int
    min_length: int
    max_length: int
    quality: str = "cd_cover"
    alpha: float = 0.5
    normalise: bool = True

    def __post_init__(self) -> None:
        self.sizes = np.bincount(self.ranks, minlength=self.n_grades)
        self.shortest = -(-self.min_length // self.window)
        self.longest = self.max_length // self.window

    @cached_property
    def substrings(self) -> Substrings:
        return Substrings(self.sax, self.shortest, self.longest)

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.sax, self.ranks, self.n_grades)

    @property
    def seconds_each(self) -> float:
        """Roughly the time to score a candidate. No clock is read, so seeds hold."""
        points = len(self.series.values) / self.series.n_channels
        if self.quality == "cd_cover":
            return 1e-6 + 5e-11 * points / self.window
        length = min(self.max_length, self.series.lengths.max()) / 4
        return 2e-7 * len(self.ranks) + 3e-11 * points * (length + 100)

    @property
    def exact_seconds(self) -> float:
        """Roughly the time of an exact search."""
        if self.quality == "cd_cover":
            return 1e-6 * len(self.sax.values)
        return self.substrings.count * self.seconds_each

    def exact(self, count: int, workers: Workers) -> tuple[Candidates, int]:
        """Return the best that do not overlap, and the number of candidates scored."""
        if self.quality == "cd_cover":
            scored = self.all_words(range(self.sax.n_channels), workers)
        else:
            numbers = list(gen_batches(self.substrings.count, self._batch))
            batches = workers.map(
                lambda part: self._score(self.substrings[np.r_[part]]),
                numbers,
                "Scoring shapelets",
            )
            scored = Candidates.join(batches)
        return scored.without_overlaps(self.sax, count), len(scored.cases)

    def all_words(self, channels: Iterable[int], workers: Workers) -> Candidates:
        """Score every distinct word of some channels by CD-Cover."""
        batches = []
        for channel in channels:
            batches += visit_words(
                self.sax.channel(channel), self.ranks, self.n_grades, self.shortest,
                self.longest, partial(self._score_words, channel), workers,
            )  # fmt: skip
        return Candidates.join(batches)

    def random(
        self,
        count: int,
        n_draws: float,
        seconds: float,
        rng: np.random.RandomState,
        workers: Workers,
    ) -> tuple[Candidates, int]:
        """Run the paper's search until the draws or the time run out."""
        deadline = perf_counter() + seconds
        budget = int(min(n_draws, self.substrings.count))
        draws = self.substrings.shuffled(budget, self._batch, rng)
        seen = BloomFilter(min(budget, _MOST_REMEMBERED))
        pool, n_scored = self.substrings[np.arange(0)], 0
        threads = Workers(workers.n_jobs)
        if self.quality == "cd_cover":
            self.index  # noqa: B018  (built here, not by every thread at once)
        with tqdm(desc="Searching", total=budget, disable=not workers.verbose) as bar:
            while batches := list(islice(draws, 4 * workers.n_jobs - 3)):
                bar.update(sum(len(batch.cases) for batch in batches))
                new = [batch.take(seen.add(self.sax, batch)) for batch in batches]
                n_scored += sum(len(batch.cases) for batch in new)
                scored = threads.map(self._score, [b for b in new if len(b.cases)])
                # Keeping the best 2N is the rising threshold, a batch at a time.
                pool = Candidates.join([pool, *scored]).best_first()
                pool = pool.take(slice(2 * count))
                if perf_counter() > deadline:
                    break
        return self.choose(pool, count), n_scored

    def choose(self, scored: Candidates, count: int) -> Candidates:
        """End the paper's search, given candidates that are sorted best first."""
        pool = scored.take(slice(2 * count))
        # Any word that stays within one grade beats alpha, the paper's first threshold.
        floor = self.alpha if self.quality == "cd_cover" else 0
        pool = pool.take(slice(max(1, np.count_nonzero(pool.scores > floor))))
        return pool.without_overlaps(self.sax, count)

    def locate(self, found: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """Return starts and lengths in time points.

        A word that ends in a series' last, shorter window reaches back to
        ``min_length`` points if it would have fewer.
        """
        ends = (found.starts + found.lengths) * self.window
        ends = np.minimum(ends, self.series.lengths[found.cases])
        starts = np.clip(ends - self.min_length, 0, found.starts * self.window)
        return starts, ends - starts

    def shapelets(self, found: Candidates) -> Shapelets:
        starts, lengths = self.locate(found)
        return Shapelets.cut(self.series, found.cases, found.channels, starts, lengths)

    @property
    def _batch(self) -> int:
        """Enough candidates to fill the kernel's tiles, if half a second allows."""
        per_second = 1 / self.seconds_each
        return int(np.clip(max(per_second / 30, min(per_second / 2, 48)), 1, 1024))

    def _score(self, batch: Candidates) -> Candidates:
        if self.quality == "cd_cover":
            scores = cd_cover(self.index.coverage(*batch[:4]), self.sizes, self.alpha)
        else:
            table = distances(
                self.series, self.shapelets(batch), self.normalise, Workers()
            )
            measure = BY_DISTANCE[self.quality]
            scores = measure(table.T.copy(), self.ranks, self.ranks[batch.cases])
        return batch._replace(scores=scores)

    def _score_words(
        self,
        channel: int,
        cases: np.ndarray,
        starts: np.ndarray,
        lengths: np.ndarray,
        coverage: np.ndarray,
    ) -> Candidates:
        scores = cd_cover(coverage, self.sizes, self.alpha)
        channels = np.full(len(cases), channel)
        return Candidates(cases, channels, starts, lengths, scores)
