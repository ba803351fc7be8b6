"""From the columns that moved a score to the shapelets and spans that own them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from aeon_ordinal.classification._views import Undescribed, View
from aeon_ordinal.transformations import BaseFeatures, ShapeletFeatures

type Fields = dict[str, np.ndarray]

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
_DEFAULTS = {"shapelet": -1, "partner": -1, "static": "", "low": np.nan, "high": np.nan}


class Parts(NamedTuple):
    """One view's shapelets or spans, each of which owns some of the model's columns."""

    view: BaseFeatures
    own: slice  # the view's place in the model's table
    features: pd.DataFrame  # the columns that the model reads, sorted by owner
    firsts: np.ndarray  # the first of these rows for each owner
    first_shapelet: int  # shapelets are numbered across all the views

    def explain(
        self, table: np.ndarray, credits: np.ndarray, lengths: np.ndarray
    ) -> Fields:
        """Return (case, owner) arrays, from the model's table and its credits."""
        credits = credits[:, self.own][:, self.features.index]
        sums = np.add.reduceat(credits, self.firsts, axis=1)
        # Name the feature that pushed hardest in the direction of the whole.
        sizes = np.diff(self.firsts, append=len(self.features))
        pushes = credits * np.sign(sums).repeat(sizes, axis=1)
        hardest = np.maximum.reduceat(pushes, self.firsts, axis=1).repeat(sizes, axis=1)
        places = (pushes == hardest) * np.arange(len(self.features))
        leaders = np.maximum.reduceat(places, self.firsts, axis=1)
        owners = self.features.iloc[self.firsts]
        starts, stops = self.view.locate(owners, table[:, self.own], lengths)
        shapelets = owners["shapelet"].to_numpy()
        fields = {
            "source": np.array(self.view.family, object),
            "shapelet": np.where(shapelets < 0, -1, shapelets + self.first_shapelet),
            "channel": owners["channel"].to_numpy(),
            "start": starts,
            "length": stops - starts,
            "feature": self.features["measure"].to_numpy(object)[leaders],
            "contribution": sums,
        }
        return {name: np.broadcast_to(f, sums.shape) for name, f in fields.items()}


def find_parts(
    views: Sequence[View], widths: Sequence[int], read: np.ndarray
) -> list[Parts]:
    """Group the columns that a model reads, view by view."""
    found, first, first_shapelet = [], 0, 0
    for view, width in zip(views, widths, strict=True):
        view = view.estimator if isinstance(view, FrozenEstimator) else view
        view = view if isinstance(view, BaseFeatures) else Undescribed(view, width)
        features = view.describe_features().reset_index(drop=True)
        if len(features) != width:
            raise ValueError(
                f"{view.family} gives {width} features, but describes {len(features)}."
            )
        features = _with_defaults(features)
        n_shapelets = features["shapelet"].max() + 1
        keys = ["shapelet", "channel", "start", "stop", "static"]
        features = features[np.isin(first + features.index, read)].sort_values(keys)
        if len(features):
            firsts = np.flatnonzero(~features.duplicated(keys))
            own = slice(first, first + width)
            found.append(Parts(view, own, features, firsts, first_shapelet))
        first, first_shapelet = first + width, first_shapelet + n_shapelets
    return found


def _with_defaults(features: pd.DataFrame) -> pd.DataFrame:
    """Fill in what a family has left unsaid."""
    kind = "static value" if "static" in features else "other"
    columns = dict(features.items())
    for name, default in (_DEFAULTS | {"kind": kind}).items():
        if name not in columns:
            columns[name] = default
        elif columns[name].hasnans:
            columns[name] = columns[name].fillna(default).astype(type(default))
    return pd.DataFrame(columns)


def rank_shapelets(all_parts: list[Parts], importances: np.ndarray) -> pd.DataFrame:
    """Sum the importances of the model's columns by shapelet."""
    tables = []
    for view, own, features, firsts, first_shapelet in all_parts:
        if isinstance(view, ShapeletFeatures):
            numbers = features["shapelet"].to_numpy()[firsts]
            table = view.shapelets_.iloc[numbers].assign(
                shapelet=numbers + first_shapelet,
                source=view.family,
                importance=np.add.reduceat(importances[own][features.index], firsts),
            )
            tables.append(table)
    table = pd.concat(tables or [pd.DataFrame()]).reindex(
        columns=[*_ORIGIN, "importance"]
    )
    table["importance"] /= table["importance"].sum() or 1
    return table.sort_values("importance", ascending=False, ignore_index=True)
