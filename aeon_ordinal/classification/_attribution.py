"""From the columns that moved a score to the shapelets and spans that own them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aeon_ordinal._features import shapelets, spans
from aeon_ordinal._features.views import View, describe, map_cases, scale
from aeon_ordinal._learners.blend import Pair, attribute_pair
from aeon_ordinal._packed import Packed
from aeon_ordinal._workers import Workers

_ORIGIN = [
    "shapelet",
    "source",
    "kind",
    "case",
    "channel",
    "start",
    "length",
    "dilation",
]


class Part(NamedTuple):
    """One view of a fitted model, with a row of ``labels`` for each feature."""

    view: View
    pair: Pair
    shares: np.ndarray
    labels: pd.DataFrame

    def owners(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a label's row for each shapelet or span, and each column's owner."""
        keys = self.labels.filter(["shapelet", "channel", "opens", "closes"])
        numbers = keys.groupby(list(keys)).ngroup().to_numpy()
        used, owners = np.unique(numbers[self.view["columns"]], return_inverse=True)
        return np.unique(numbers, return_index=True)[1][used], owners


def label_parts(
    views: list[View], pairs: list[Pair], shares: np.ndarray, n_channels: int
) -> list[Part]:
    parts, n_shapelets = [], 0
    for view, pair, share in zip(views, pairs, shares, strict=True):
        source = view["family"]
        if source == "transformer":  # its features may come from anywhere in a case
            source = type(view["plan"]).__name__
            whole = {"channel": -1, "opens": 0.0, "closes": 1.0, "feature": "features"}
            labels = pd.DataFrame(whole, range(view["columns"].max() + 1))
        elif source == "spans":
            labels = spans.label(view["plan"], n_channels)
        else:
            labels = shapelets.label(view["plan"])
            labels["shapelet"] += n_shapelets
            n_shapelets = labels["shapelet"].max() + 1
        parts.append(Part(view, pair, share, labels.assign(source=source)))
    return parts


def rank_shapelets(parts: list[Part]) -> pd.DataFrame:
    tables = []
    for part in parts:
        if "shapelet" in part.labels:
            firsts, owners = part.owners()
            sway = np.bincount(owners, part.shares @ part.pair["sway"])
            tables.append(part.labels.iloc[firsts][_ORIGIN].assign(importance=sway))
    table = pd.concat(tables or [pd.DataFrame(columns=[*_ORIGIN, "importance"])])
    table["importance"] /= table["importance"].sum() or 1
    return table.sort_values("importance", ascending=False, ignore_index=True)


def attribute(
    parts: list[Part], series: Packed, workers: Workers
) -> tuple[float, list[dict[str, np.ndarray]]]:
    """Return the base score, and for each case the columns of its explanation."""
    bases, found = zip(*(_attribute(p, series, workers) for p in parts), strict=True)
    fields = {name: np.hstack([part[name] for part in found]) for name in found[0]}
    cases = range(series.n_cases)
    return sum(bases), [{name: rows[i] for name, rows in fields.items()} for i in cases]


def _attribute(
    part: Part, series: Packed, workers: Workers
) -> tuple[float, dict[str, np.ndarray]]:
    """Return a part's base score, and (case, shapelet or span) arrays."""
    firsts, owners = part.owners()
    items = part.labels.iloc[firsts]
    grouped = np.argsort(owners, kind="stable")
    groups = np.searchsorted(owners[grouped], np.arange(len(items)))
    features = part.labels["feature"].to_numpy(object)[part.view["columns"][grouped]]

    def explain(cases: np.ndarray) -> tuple[float, dict[str, np.ndarray]]:
        described = describe(part.view, series.take(cases))
        bases, credits = attribute_pair(part.pair, scale(part.view, described))
        credits = np.einsum("l,lcf->cf", part.shares, credits)[:, grouped]
        sums = np.add.reduceat(credits, groups, axis=1)
        # Name the feature that pushed hardest in the direction of the whole.
        pushes = credits * np.sign(sums)[:, owners[grouped]]
        leads = (
            pushes == np.maximum.reduceat(pushes, groups, axis=1)[:, owners[grouped]]
        )
        leaders = np.maximum.reduceat(leads * np.arange(len(grouped)), groups, axis=1)
        starts, ends = _locate(part, items, described, series.lengths[cases, None])
        fields = {
            "source": items["source"].to_numpy(object),
            "shapelet": np.asarray(items.get("shapelet", -1)),
            "channel": items["channel"].to_numpy(),
            "start": starts,
            "length": ends - starts,
            "feature": features[leaders],
            "contribution": sums,
        }
        return bases @ part.shares, {
            name: np.broadcast_to(field, sums.shape) for name, field in fields.items()
        }

    bases, batches = zip(*map_cases(explain, part.view, series, workers), strict=True)
    joined = {
        name: np.vstack([batch[name] for batch in batches]) for name in batches[0]
    }
    return float(bases[0]), joined


def _locate(
    part: Part, items: pd.DataFrame, described: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return where each shapelet matched, or each span lies, in each case."""
    if "shapelet" in items:
        positions = part.labels.index[part.labels["feature"] == "position"]
        numbers = items["shapelet"] - part.labels["shapelet"].min()
        starts = described[:, positions[numbers]].astype(int)
        return starts, np.minimum(starts + items["length"].to_numpy(), lengths)
    opens, closes = (items[end].to_numpy() * lengths for end in ("opens", "closes"))
    return np.floor(opens + 1e-9).astype(int), np.ceil(closes - 1e-9).astype(int)
