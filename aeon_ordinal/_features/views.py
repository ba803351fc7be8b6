"""A view: one family of features, as a table that is ready to learn from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from aeon_ordinal._features import shapelets, spans
from aeon_ordinal._features.signals import find_units, to_units
from aeon_ordinal._lanes import WIDTH
from aeon_ordinal._packed import Packed
from aeon_ordinal._workers import Workers

View = dict[str, Any]

FAMILIES = ("cd_cover", "dilated", "spans")
_COLUMNS, _CELLS = 3072, 2**24  # a table may be this wide, or this large
_SCALED_ON = 512  # cases


def fit_view(
    source: Any,
    series: Packed,
    ranks: np.ndarray,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[View, np.ndarray]:
    """Fit a family, given by name, or an aeon transformer. Return its table too."""
    if isinstance(source, str):
        view: View = {"family": source, "units": find_units(series)}
        scaled = to_units(series, view["units"])
        if source == "spans":
            view["plan"] = spans.plan(scaled)
        else:
            view["plan"] = shapelets.plan(source, scaled, ranks, rng, workers)
        del scaled
    else:
        view = {"family": "transformer", "plan": source.fit(series.unpack(), ranks)}
    width = view["width"] = describe(view, series.take(np.arange(1))).shape[1]
    kept = rng.permutation(width)[: max(_COLUMNS, _CELLS // len(ranks))]
    # The trees read shuffled columns, WIDTH at a time.
    view["columns"] = np.resize(kept, -(-len(kept) // WIDTH) * WIDTH)

    table = np.empty((len(ranks), len(view["columns"])), np.float32)

    def fill(cases: np.ndarray) -> None:
        table[cases] = describe(view, series.take(cases))[:, view["columns"]]

    def squash(cases: np.ndarray) -> None:
        table[cases] = _squash(view, table[cases])

    map_cases(fill, view, series, workers)
    view["centre"], view["gain"] = _scaling(
        view, table[rng.permutation(len(table))[:_SCALED_ON]]
    )
    map_cases(squash, view, series, Workers(workers.n_jobs))
    return view, table


def tabulate(view: View, series: Packed) -> np.ndarray:
    """Return a fitted view's table for some cases."""
    return scale(view, describe(view, series))


def tabulate_all(view: View, series: Packed, workers: Workers) -> np.ndarray:
    """The same for many cases, a batch at a time."""

    def rows(cases: np.ndarray) -> np.ndarray:
        return tabulate(view, series.take(cases))

    return np.vstack(map_cases(rows, view, series, workers))


def scale(view: View, described: np.ndarray) -> np.ndarray:
    return _squash(view, np.take(described, view["columns"], axis=1))


def map_cases(
    function: Callable[[np.ndarray], Any], view: View, series: Packed, workers: Workers
) -> list:
    """Apply ``function`` to batches of case numbers, small enough to stay in cache."""
    if view["family"] == "transformer":  # it may not be safe on threads
        workers = Workers(1, workers.verbose)
    count = max(series.n_cases // 256 + 1, len(series.values) // 2**17 + 1)
    if len(series.values) > 2000:
        count = -(-count // workers.n_jobs) * workers.n_jobs
    batches = np.array_split(np.arange(series.n_cases), min(count, series.n_cases))
    return workers.map(function, batches, f"Describing by {view['family']}")


def describe(view: View, series: Packed) -> np.ndarray:
    """Return all of a view's features, unscaled."""
    if view["family"] == "transformer":
        return _transform(view, series)
    family = spans if view["family"] == "spans" else shapelets
    return family.describe(view["plan"], to_units(series, view["units"]))


def _transform(view: View, series: Packed) -> np.ndarray:
    output = view["plan"].transform(series.unpack())
    rows = list(
        map(np.ravel, output if isinstance(output, list) else np.asarray(output))
    )
    if (
        len(widths := {len(row) for row in rows} | {view.get("width", len(rows[0]))})
        > 1
    ):
        raise ValueError(
            f"The view {view['plan']!r} must give every case the same number of "
            f"features, but gave {sorted(widths)}. Use series of one length with it."
        )
    table = np.array(rows, np.float32)
    return np.where(np.isfinite(table), table, np.nan)


def _scaling(view: View, sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find each column's median, and the inverse of its spread."""
    columns = np.sort(sample.T.copy())  # NaN sorts last
    last = (~np.isnan(columns)).sum(axis=1, keepdims=True) - 1
    picks = np.round(last * np.array([0, 0.1, 0.5, 0.9, 1])).astype(int)
    least, low, centre, high, most = np.take_along_axis(columns, picks, 1).T
    # Our features have units near 1, so a column that moves less is only rounding.
    noise = 1e-6 * np.abs(centre) + (0 if view["family"] == "transformer" else 1e-5)
    spread = np.where(high - low > noise, high - low, most - least)
    return centre.copy(), 2 / np.where(spread > noise, spread, np.float32(np.inf))


def _squash(view: View, table: np.ndarray) -> np.ndarray:
    """Map each column smoothly into (-1, 1), so that no outlier rules a model."""
    table -= view["centre"]
    table *= view["gain"]
    table /= 2 + np.abs(table)
    return (
        np.nan_to_num(table, copy=False) if view["family"] == "transformer" else table
    )
