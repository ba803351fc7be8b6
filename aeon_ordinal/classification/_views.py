"""Views: the transformers through which a classifier sees series as tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd
from aeon.transformations.collection import BaseCollectionTransformer as View
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.utils import gen_even_slices

from aeon_ordinal._layout import Layout, conform
from aeon_ordinal._params import params_named
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection
from aeon_ordinal._workers import Workers
from aeon_ordinal.classification._cases import take_cases
from aeon_ordinal.learners import Block
from aeon_ordinal.transformations import (
    BaseFeatures,
    ChannelPairFeatures,
    MixedChannelFeatures,
    ShapeletFeatures,
    SpanFeatures,
    SpectrumFeatures,
    ValueFeatures,
)

FAMILIES = {
    view.family: view
    for view in (
        ShapeletFeatures("cd_cover"),
        ShapeletFeatures("dilated"),
        SpanFeatures(),
        SpectrumFeatures(),
        ValueFeatures(),
        ChannelPairFeatures(),
        MixedChannelFeatures(),
    )
}
_BATCH_CASES, _BATCH_VALUES = 256, 2**18  # so that a batch's work stays in cache


def fit_view(view: View, X: Collection, y: np.ndarray | None, n_jobs: int) -> int:
    """Fit a view, on ``n_jobs`` threads if it is ours. Return its number of columns."""
    if isinstance(view, BaseFeatures):
        threaded = params_named(view, "n_jobs")
        view.set_params(**dict.fromkeys(threaded, n_jobs)).fit(X, y)
        view.set_params(**dict.fromkeys(threaded, 1))  # batches will have the threads
    else:
        view.fit(pack(X).unpack(), y)
    return transform(view, take_cases(X, slice(1))).shape[1]


def check_frozen(view: View, layout: Layout | Mapping) -> None:
    """A view gets channels by position, so a frozen one must expect that order."""
    if isinstance(view, FrozenEstimator) and (known := getattr(view, "metadata_", {})):
        given = cast(Layout, {**layout, "by_name": False})
        conform([], given, known)


def overfits(part: BaseEstimator) -> bool:
    """Whether a view or a selector may fit the labels so well that scores grow bold.

    aeon's and our own say so by a tag. Any other is taken to.
    """
    if isinstance(part, FrozenEstimator):  # it learns nothing here
        return False
    if type(part) is ShapeletFeatures:  # tests on noise show that it does not
        return False
    if isinstance(part, BaseFeatures) or type(part).__module__.startswith("aeon"):
        inner = [p for p in part.get_params().values() if isinstance(p, BaseEstimator)]
        return part.get_tag("requires_y", False, True) or any(map(overfits, inner))
    return True


def transform(view: View, X: Collection, width: int | None = None) -> np.ndarray:
    """Return a view's output as a table, with NaN for what is not finite."""
    if isinstance(view, BaseFeatures):  # the series are clean already
        return as_table(view, view._transform(X), width)
    with config_context(transform_output="default"):  # naming columns takes time
        return as_table(view, view.transform(pack(X).unpack()), width)  # it may write


def as_table(view: View, output: Collection, width: int | None = None) -> np.ndarray:
    """Flatten each case of a view's output, and hold it to ``width`` columns."""
    rows = output if isinstance(output, list) else np.asarray(output)[:1]
    if len(widths := {np.size(row) for row in rows} | {width or np.size(rows[0])}) > 1:
        raise ValueError(
            f"{view!r} must give every case the same number of features, but gave "
            f"{sorted(widths)}. Use series of one length with it."
        )
    table = np.reshape(np.asarray(output), (len(output), -1))
    dtype = np.promote_types(table.dtype, np.float32).type
    table = table.astype(dtype, copy=False).view(dtype)  # without any note of grades
    return (
        np.where(infinite, np.nan, table)
        if (infinite := np.isinf(table)).any()
        else table
    )


def as_block(view: View, columns: np.ndarray, X: Collection, workers: Workers) -> Block:
    """Offer a fitted view's table, to be computed a batch at a time."""

    def read(drawn: np.ndarray) -> np.ndarray:
        def rows(batch: slice) -> np.ndarray:
            table = transform(view, take_cases(X, batch), len(columns))
            return table if len(drawn) == len(columns) else table.take(drawn, axis=1)

        return np.vstack(map_batches(rows, [view], X, workers))

    resolution = getattr(view, "resolution", 0.0)
    return Block(columns, read, resolution, None, isinstance(view, BaseFeatures))


def map_batches[Result](
    function: Callable[[slice], Result],
    views: Sequence[View],
    X: Collection,
    workers: Workers,
) -> list[Result]:
    """Apply a function that uses these views to each batch of cases."""
    if not all(isinstance(view, BaseFeatures) for view in views):
        workers = Workers(1, workers.verbose)  # others may not be safe on threads
    n_values = X.size if hasattr(X, "size") else sum(case.size for case in X)
    count = max(len(X) // _BATCH_CASES, n_values // _BATCH_VALUES) + 1
    if n_values > 2000:
        count = -(-count // workers.n_jobs) * workers.n_jobs
    batches = list(gen_even_slices(len(X), min(count, len(X))))
    return workers.map(function, batches, "Computing features")


class Undescribed(BaseFeatures):
    """Stands in for a view that cannot say what its columns mean."""

    def __init__(self, view: View, width: int) -> None:
        self.view = view
        self.width = width
        super().__init__()

    @property
    def family(self) -> str:
        return type(self.view).__name__

    def describe_features(self) -> pd.DataFrame:
        anywhere = {"channel": -1, "start": 0.0, "stop": 1.0, "measure": "features"}
        return pd.DataFrame(anywhere, range(self.width))

    def channel_weights(self, features: pd.DataFrame) -> np.ndarray:
        return np.zeros((len(features), 1))

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        return transform(self.view, X, self.width)
