"""Features of shapelets: how near, where and how often each one matches.

A plan is a list of banks. Each bank holds the shapelets of one kind: z-normalised
shapes, raw shapes, or raw shapes in the series' slope.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from aeon_ordinal._features.signals import derive
from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets import sax
from aeon_ordinal._shapelets.candidates import Candidates
from aeon_ordinal._shapelets.distance import (
    DISTANCE,
    LEVEL,
    POSITION,
    SHARE,
    SPREAD,
    Shapelets,
    distances,
    match,
)
from aeon_ordinal._shapelets.search import Search
from aeon_ordinal._workers import Workers

Bank = dict[str, Any]
Rng = np.random.Generator

# Keyed by the order of the slope taken, and whether distances are z-normalised.
_KINDS = {(0, True): "normalised", (0, False): "raw", (1, False): "slope"}
_NAMES = {
    DISTANCE: "distance",
    POSITION: "position",
    LEVEL: "level of the match",
    SPREAD: "spread of the match",
    SHARE: "share of matching windows",
}
_RESOLUTIONS = ((1, 6), (3, 4), (8, 4))  # SAX window and alphabet size
_WORD_LENGTHS = (3, 16)
_WORDS = 80  # shapelets for each kind and resolution
_SEARCHED_CASES, _SEARCHED_SYMBOLS = 1000, 150_000
_POINTS = 12  # a shapelet at least twice this long is thinned out by dilation
_RANDOM_SHAPELETS, _RANDOM_POINTS = 240, 9


def plan_cd_cover(
    series: Packed, ranks: np.ndarray, rng: Rng, workers: Workers
) -> list[Bank]:
    """Find each grade's best words by exact CD-Cover, at several resolutions."""
    grades = np.unique(ranks)
    share = -(-_SEARCHED_CASES // len(grades)) if len(ranks) > _SEARCHED_CASES else None
    members = (rng.permutation(np.flatnonzero(ranks == g))[:share] for g in grades)
    cases = np.sort(np.concatenate(list(members)))
    return _plan(series, cases, partial(_best_words, ranks[cases]), rng, workers)


def plan_dilated(series: Packed, rng: Rng, workers: Workers) -> list[Bank]:
    """Draw short shapelets at random, at dilations from 1 to the whole series."""
    cases = np.sort(rng.permutation(series.n_cases)[:_SEARCHED_CASES])
    return _plan(series, cases, _random_places, rng, workers)


def describe(banks: list[Bank], series: Packed) -> np.ndarray:
    columns = []
    for bank in banks:
        shapelets = Shapelets(*(bank[field] for field in Shapelets._fields))
        signal = derive(series, *bank["signal"])
        found = match(signal, shapelets, bank["normalise"], Workers(), bank["radii"])
        columns.append(found[:, :, _fields(bank)].reshape(len(found), -1))
    return np.hstack(columns, dtype=np.float32)


def label(banks: list[Bank]) -> pd.DataFrame:
    """Give each column's shapelet, where that came from, and what the column holds."""
    tables = [
        pd.DataFrame(
            {
                "kind": _KINDS[bank["signal"][0], bank["normalise"]],
                "case": bank["cases"],
                "channel": bank["channels"],
                "start": bank["starts"],
                "length": (bank["lengths"] - 1) * bank["dilations"] + 1,
                "dilation": bank["dilations"],
                "feature": [[_NAMES[f] for f in _fields(bank)]] * len(bank["cases"]),
            }
        )
        for bank in banks
    ]
    table = pd.concat(tables, ignore_index=True).explode("feature")
    return table.reset_index(names="shapelet")


def _fields(bank: Bank) -> list[int]:
    # The level and spread of a raw match would only echo its distance.
    return list(_NAMES) if bank["normalise"] else [DISTANCE, POSITION, SHARE]


def _plan(
    series: Packed, cases: np.ndarray, choose: Callable, rng: Rng, workers: Workers
) -> list[Bank]:
    sample = series.take(cases)
    slope_width = max(1, int(np.median(series.lengths)) // 200)
    banks = []
    for order, normalise in _KINDS:
        derivation = [order, slope_width if order else 1]
        signal = derive(sample, *derivation)
        places = choose(signal, normalise, rng, workers)
        shapelets = Shapelets.cut(signal, *places)
        banks.append(
            shapelets._asdict()
            | {"cases": cases[places[0]], "starts": places[2]}
            | {"signal": derivation, "normalise": normalise}
            | {"radii": _radii(signal, shapelets, normalise, rng)}
        )
    return banks


def _best_words(
    ranks: np.ndarray, series: Packed, normalise: bool, rng: Rng, workers: Workers
) -> np.ndarray:
    """Return rows of cases, channels, starts, lengths and dilations."""
    n_grades, typical = ranks.max() + 1, int(np.median(series.lengths))
    shortest, longest = _WORD_LENGTHS
    channels = rng.permutation(series.n_channels)

    def search_at(resolution: tuple[int, int]) -> np.ndarray:
        window, size = resolution[0] * max(1, typical // 128), resolution[1]
        # Bins come from the whole training set, so raw words keep their level.
        means = sax.window_means(series, window, normalise)
        edges = sax.observed_levels(np.arange(1, size) / size, means)
        words = sax.symbolise(means, edges)
        least = min(shortest * window, typical)
        search = Search(series, words, window, ranks, n_grades, least, longest * window)
        searched = channels[: max(1, _SEARCHED_SYMBOLS // words.lengths.sum())]
        scored = search.all_words(searched, Workers())
        grades, quota = ranks[scored.cases], -(-_WORDS // n_grades)
        by_grade = (scored.take(np.flatnonzero(grades == g)) for g in range(n_grades))
        found = Candidates.join([c.without_overlaps(words, quota) for c in by_grade])
        starts, lengths = search.locate(found)
        dilations = np.maximum(1, lengths // _POINTS)
        return np.stack([*found[:2], starts, -(-lengths // dilations), dilations])

    fitting = [r for r in _RESOLUTIONS if r[0] == 1 or r[0] * (shortest + 1) <= typical]
    return np.hstack(workers.map(search_at, fitting))


def _random_places(
    series: Packed, normalise: bool, rng: Rng, workers: Workers
) -> np.ndarray:
    cases = rng.integers(series.n_cases, size=_RANDOM_SHAPELETS)
    channels = rng.integers(series.n_channels, size=len(cases))
    sizes = series.lengths[cases]
    lengths = np.minimum(_RANDOM_POINTS, sizes)
    # Half octaves: few distinct dilations, so that shapelets share window statistics.
    widest = np.maximum(1, (sizes - 1) // (_RANDOM_POINTS - 1))
    half_octaves = rng.integers(np.log2(widest**2).astype(int) + 1)
    dilations = (2 ** (half_octaves / 2)).astype(int)
    starts = rng.integers(sizes - (lengths - 1) * dilations)
    return np.stack([cases, channels, starts, lengths, dilations])


def _radii(
    series: Packed, shapelets: Shapelets, normalise: bool, rng: Rng
) -> np.ndarray:
    """Draw the distance within which a window counts as a match."""
    unit = np.sqrt(shapelets.lengths)
    if normalise:
        return unit * rng.uniform(0.6, 1.2, len(unit))
    some = series.take(rng.integers(series.n_cases, size=12))
    usual = np.quantile(distances(some, shapelets, False, Workers()), 0.7, axis=0)
    return np.maximum(usual, 1e-3 * unit) * rng.uniform(1, 3, len(unit))
