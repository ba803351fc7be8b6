"""Where in the training series shapelets are cut."""

import numpy as np

from aeon_ordinal._features.plain import centred_ranks
from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets import sax
from aeon_ordinal._shapelets.candidates import Candidates
from aeon_ordinal._shapelets.distance import DISTANCE, SHARE, Shapelets, match
from aeon_ordinal._shapelets.quality import correlation
from aeon_ordinal._shapelets.search import Search
from aeon_ordinal._workers import Workers

Rng = np.random.Generator

_RESOLUTIONS = ((1, 6), (3, 4), (8, 4))  # SAX window and alphabet size
_WORD_LENGTHS = (3, 16)
_WORDS = 80  # shapelets for each kind and resolution
_SEARCHED_SYMBOLS = 40_000
_AMPLE_POINTS = 48  # in a case; fewer hold fewer distinct shapes
_POINTS = 12  # a shapelet at least twice this long is thinned out by dilation
_RANDOM_POINTS = 9
_TRIALS, _SCREENED_CASES = 18, 200  # trial shapelets are for each channel
_EVEN_ODDS = 0.3  # the share of shapelets that ignores the screening of channels


def affordable(count: int, series: Packed) -> int:
    """Scale a number of shapelets down for very short cases."""
    points = series.n_channels * series.lengths.max()
    return int(np.ceil(count * min(1, points / _AMPLE_POINTS)))


def channel_odds(
    series: Packed, ranks: np.ndarray, normalise: bool, rng: Rng
) -> np.ndarray:
    """Share shapelets among channels, by how a few trial ones correlate with grade."""
    n_channels = series.n_channels
    if n_channels == 1 or not ranks.any():
        return np.full(n_channels, 1 / n_channels)
    cases = rng.permutation(len(ranks))[:_SCREENED_CASES]
    places = random_places(series, np.arange(n_channels).repeat(_TRIALS), rng)
    trials = Shapelets.cut(series, *places)
    found = match(
        series.take(cases), trials, normalise, Workers(), None, range(SHARE), np.float32
    )
    table = centred_ranks(found.reshape(len(cases), -1)).T
    # By chance alone, n times a squared correlation averages 1.
    evidence = len(cases) * correlation(table, ranks[None, cases]) ** 2
    excess = (evidence.reshape(n_channels, -1).mean(axis=1) - 1).clip(1e-3) ** 2
    return _EVEN_ODDS / n_channels + (1 - _EVEN_ODDS) * excess / excess.sum()


def best_words(
    series: Packed,
    ranks: np.ndarray,
    normalise: bool,
    odds: np.ndarray,
    rng: Rng,
    workers: Workers,
) -> np.ndarray:
    """Find each grade's best words by exact CD-Cover, at several resolutions.

    Return rows of cases, channels, starts, lengths and dilations.
    """
    n_grades, typical = ranks.max() + 1, int(np.median(series.lengths))
    shortest, longest = _WORD_LENGTHS

    def search_at(task: tuple[tuple[int, int], Rng]) -> np.ndarray:
        (window, size), rng = task
        window *= max(1, typical // 128)
        least, n_symbols = min(shortest * window, typical), -(-series.lengths // window)
        room = np.clip(_SEARCHED_SYMBOLS // n_symbols.sum(), 1, len(odds))
        channels = rng.choice(len(odds), room, replace=False, p=odds)
        quotas = rng.multinomial(
            -(-affordable(_WORDS, series) // n_grades),
            odds[channels] / odds[channels].sum(),
        )
        chosen = []
        for channel, quota in zip(
            channels[quotas > 0], quotas[quotas > 0], strict=True
        ):
            # Bins come from the whole training set, so raw words keep their level.
            means = sax.window_means(one := series.channel(channel), window, normalise)
            edges = sax.observed_levels(np.arange(1, size) / size, means)
            words = sax.symbolise(means, edges)
            search = Search(
                one, words, window, ranks, n_grades, least, longest * window
            )
            scored = search.all_words([0], Workers())
            sources = ranks[scored.cases]
            found = Candidates.join(
                [
                    scored.take(np.flatnonzero(sources == k)).without_overlaps(
                        words, quota
                    )
                    for k in range(n_grades)
                ]
            )
            chosen.append(
                [found.cases, found.channels + channel, *search.locate(found)]
            )
        cases, channels, starts, lengths = np.hstack(chosen)
        dilations = np.maximum(1, lengths // _POINTS)
        return np.stack([cases, channels, starts, -(-lengths // dilations), dilations])

    fitting = [r for r in _RESOLUTIONS if r[0] == 1 or r[0] * (shortest + 1) <= typical]
    tasks = list(zip(fitting, rng.spawn(len(fitting)), strict=True))
    return np.hstack(workers.map(search_at, tasks))


def random_places(series: Packed, channels: np.ndarray, rng: Rng) -> np.ndarray:
    """Draw short shapelets, at dilations from 1 to the whole series."""
    cases = rng.integers(series.n_cases, size=len(channels))
    sizes = series.lengths[cases]
    lengths = np.minimum(_RANDOM_POINTS, sizes)
    # Half octaves: few distinct dilations, so that shapelets share window statistics.
    widest = np.maximum(1, (sizes - 1) // (_RANDOM_POINTS - 1))
    half_octaves = rng.integers(np.log2(widest**2).astype(int) + 1)
    dilations = (2 ** (half_octaves / 2)).astype(int)
    starts = rng.integers(sizes - (lengths - 1) * dilations)
    return np.stack([cases, channels, starts, lengths, dilations])


def draw_radii(
    series: Packed, shapelets: Shapelets, normalise: bool, rng: Rng
) -> np.ndarray:
    """Draw the distance within which a window counts as a match."""
    unit = np.sqrt(shapelets.lengths)
    if normalise:
        return unit * rng.uniform(0.6, 1.2, len(unit))
    some = series.take(rng.integers(series.n_cases, size=12))
    found = match(some, shapelets, False, Workers(), None, [DISTANCE], np.float32)
    usual = np.quantile(found[:, :, 0], 0.7, axis=0)
    return np.maximum(usual, 1e-3 * unit) * rng.uniform(1, 3, len(unit))
