"""Features of shapelets: how near, where and how often each one matches.

A plan is a list of banks. Each bank holds the shapelets of one kind: z-normalised
shapes, raw shapes, or raw shapes in the series' slope.
"""

from typing import Any

import numpy as np
import pandas as pd

from aeon_ordinal._features.places import (
    Rng,
    affordable,
    best_words,
    channel_odds,
    random_places,
)
from aeon_ordinal._features.signals import derive
from aeon_ordinal._packed import Packed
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
from aeon_ordinal._workers import Workers

Bank = dict[str, Any]

# Keyed by the order of the slope taken, and whether distances are z-normalised.
_KINDS = {(0, True): "normalised", (0, False): "raw", (1, False): "slope"}
_NAMES = {
    DISTANCE: "distance",
    POSITION: "position",
    LEVEL: "level of the match",
    SPREAD: "spread of the match",
    SHARE: "share of matching windows",
}
_SEARCHED_CASES = 1000
_DILATED = 240  # shapelets of each kind


def plan(
    family: str, series: Packed, ranks: np.ndarray, rng: Rng, workers: Workers
) -> list[Bank]:
    """Choose shapelets by ``"cd_cover"``, or as ``"dilated"`` ones at random."""
    grades = np.unique(ranks)
    share = -(-_SEARCHED_CASES // len(grades)) if len(ranks) > _SEARCHED_CASES else None
    members = (rng.permutation(np.flatnonzero(ranks == g))[:share] for g in grades)
    cases = np.sort(np.concatenate(list(members)))
    sample, ranks = series.take(cases), ranks[cases]
    slope_width = max(1, int(np.median(series.lengths)) // 200)

    def make_bank(order: int, normalise: bool) -> Bank:
        derivation = [order, slope_width if order else 1]
        signal = derive(sample, *derivation)
        odds = channel_odds(signal, ranks, normalise, rng)
        if family == "cd_cover":
            places = best_words(signal, ranks, normalise, odds, rng, workers)
        else:
            channels = rng.choice(len(odds), affordable(_DILATED, signal), p=odds)
            places = random_places(signal, channels, rng)
        shapelets = Shapelets.cut(signal, *places)
        return (
            shapelets._asdict()
            | {"cases": cases[places[0]], "starts": places[2]}
            | {"signal": derivation, "normalise": normalise}
            | {"radii": _radii(signal, shapelets, normalise, rng)}
        )

    return [make_bank(*kind) for kind in _KINDS]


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
