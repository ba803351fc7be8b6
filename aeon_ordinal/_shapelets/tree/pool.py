"""Random candidates, and the distance from each to every training case.

Distances do not change from node to node, so one pool serves a whole tree, and the
trees that are grown to cross-validate it.
"""

from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import NamedTuple, Self

import numpy as np
from tqdm import tqdm

from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.matching import nearest, stretched
from aeon_ordinal._shapelets.tree.structure import Rules
from aeon_ordinal._workers import Workers

_MOST_CANDIDATES = 12_000
_FEWEST_CANDIDATES = 256
_MOST_DISTANCES = 2**22
_MOST_WORK = 1e11  # multiply-adds, which take about five seconds
_BATCH_WORK = 2e9  # the clock is read after each batch
_LAGS_IN_LONGEST = 50  # a slope is taken over this fraction of the longest shapelet
_LEAST_RANDOM_LENGTH = 8  # on long series, shorter shapelets match mostly noise


class Pool(NamedTuple):
    """Candidates, with an entry or a column for each."""

    places: np.ndarray  # (case, channel, start and length; candidate)
    kinds: np.ndarray
    lags: np.ndarray
    units: np.ndarray  # what each candidate's distances were divided by
    distances: np.ndarray  # (case, candidate); stretched copies follow the cases

    @classmethod
    def draw(
        cls,
        series: Packed,
        rules: Rules,
        kinds: Sequence[str],
        effort: float,
        deadline: float,
        rng: np.random.Generator,
        workers: Workers,
    ) -> Self:
        """Measure as many candidates as the effort, from 0 to 1, and the time allow."""
        cases = stretched(series, rules.stretches, rules.circular)
        places = _draw_places(series, rules, rng)
        work = cases.lengths.sum() * (places[3].mean() + 32) * (1 + rules.circular)
        affordable = min(_MOST_WORK / work, _MOST_DISTANCES / cases.n_cases)
        count = max(effort * min(affordable, places.shape[1]), _FEWEST_CANDIDATES)
        batches = list(_batches(places[:, : int(count)], kinds, _BATCH_WORK / work))
        parts = []
        for kind, own in tqdm(
            batches, "Matching", leave=False, disable=not workers.verbose
        ):
            lag = max(1, rules.longest // _LAGS_IN_LONGEST) if kind == "slope" else 0
            own = _lengthen(own, lag, series, rules)
            shapelets, threads = Shapelets.cut(series, *own), Workers(workers.n_jobs)
            found = nearest(cases, shapelets, rules.circular, threads, kind, lag)[0]
            sizes = np.maximum.reduceat(abs(shapelets.values), own[3].cumsum() - own[3])
            noise = 1e-6 if kind == "normalised" else 1e-13 * sizes
            names, lags = np.full(len(sizes), kind), np.full(len(sizes), lag)
            parts.append((own, names, lags, *_tame(np.where(found > noise, found, 0))))
            if perf_counter() > deadline and len(parts) >= len(kinds):
                break
        return cls(*(np.concatenate(field, -1) for field in zip(*parts, strict=True)))

    def of_cases(self, cases: np.ndarray) -> Self:
        """Keep the candidates that were cut from these cases."""
        kept = np.isin(self.places[0], cases)
        return type(self)(*(field.compress(kept, axis=-1) for field in self))


def _draw_places(series: Packed, rules: Rules, rng: np.random.Generator) -> np.ndarray:
    """Distinct subsequences in random order, with lengths even on a log scale."""
    count = min(_MOST_CANDIDATES, 3 * len(series.values))
    least = max(rules.shortest, min(rules.longest // 30, _LEAST_RANDOM_LENGTH))
    cases = rng.choice(np.flatnonzero(series.lengths >= least), count)
    most = np.minimum(series.lengths[cases], rules.longest)
    lengths = (least * ((most + 1) / least) ** rng.random(count)).astype(int)
    starts = rng.integers(series.lengths[cases] - lengths + 1)
    places = np.stack(
        [cases, rng.integers(series.n_channels, size=count), starts, lengths]
    )
    return rng.permutation(np.unique(places, axis=1), axis=1)


def _batches(
    places: np.ndarray, kinds: Sequence[str], size: float
) -> Iterator[tuple[str, np.ndarray]]:
    """Deal the places to the kinds in turn. A few places go to every kind."""
    if places.shape[1] < _FEWEST_CANDIDATES:
        places = np.tile(places, len(kinds))
    n_rounds = int(places.shape[1] / len(kinds) / max(size, 6)) + 1
    for turn, batch in enumerate(np.array_split(places, n_rounds * len(kinds), axis=1)):
        yield kinds[turn % len(kinds)], batch


def _lengthen(places: np.ndarray, lag: int, series: Packed, rules: Rules) -> np.ndarray:
    """Add the points that taking slopes uses up, as far as there is room."""
    cases, channels, starts, lengths = places
    sizes = series.lengths[cases]
    lengths = np.minimum(lengths + lag, np.minimum(sizes, rules.longest))
    return np.stack([cases, channels, np.minimum(starts, sizes - lengths), lengths])


def _tame(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each candidate's median positive distance, and its distances in that unit.

    Outliers are capped, as they would set the spread that margins are measured by.
    """
    rising, n = np.sort(distances, axis=0), len(distances)
    middles = ((rising == 0).sum(axis=0) + n - 1) // 2
    medians = rising[middles, np.arange(len(middles))]
    units = np.where(medians > 0, medians, 1)
    caps = np.minimum(units + 3 * rising[9 * n // 10], 1e15 * units)
    return units, (np.minimum(distances, caps) / units).astype(np.float32)
