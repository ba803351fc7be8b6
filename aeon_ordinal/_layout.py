"""The channel names and step of series, and how new series are held to a model's."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import TypedDict, cast

import numpy as np
import pandas as pd

from aeon_ordinal._frames import as_pandas, is_long, usual_step
from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._typing import Collection, SeriesLike

_MARK = "aeon_ordinal"
_SAME_STEP = 1.12  # the greatest ratio: a month has from 28 to 31 days

type Gap = float | np.timedelta64 | pd.Timedelta


class Layout(TypedDict, total=False):
    """What is known of series. A model keeps these entries in its ``metadata_``."""

    channels: list[str]
    by_name: bool  # false if the names may be stale, and so can only refuse
    step: float | str  # a duration is text, which any format can save
    grades: list[str]  # of the labels read with them, if sorting would reorder these


def make_layout(
    channels: Iterable[Hashable] | None, step: Gap | None, by_name: bool = True
) -> Layout:
    layout = Layout()
    if channels is not None:
        layout.update({"channels": list(map(str, channels)), "by_name": by_name})
    if isinstance(step, np.timedelta64 | pd.Timedelta):
        layout["step"] = str(pd.Timedelta(step))
    elif step is not None:
        layout["step"] = float(step)
    return layout


def coordinates(layout: Layout) -> dict[Hashable, object]:
    """Return the coordinates with which labelled series would have this layout."""
    coords: dict[Hashable, object] = {}
    if layout.get("by_name"):
        coords["channel"] = layout["channels"]
    if "step" in layout:
        coords["step"] = _gap(layout["step"])
    return coords


def mark(cases: Collection, layout: Layout) -> Collection:
    """Note a layout in the dtype of plain arrays, where other libraries ignore it."""
    dtype = np.dtype(cases[0].dtype.type, metadata={_MARK: layout | {"by_name": False}})
    if isinstance(cases, list):
        return [case.view(dtype) for case in cases]
    return cases.view(dtype)


def mark_grades[S: SeriesLike](X: S, grades: list[str] | None) -> S:
    """Add grades to the note in the dtype of arrays or of labelled series."""
    if not grades:
        return X
    if is_labelled(X):
        return X.copy(deep=False, data=mark_grades(X.values, grades))
    return cast(S, mark(cast(Collection, X), layout_of(X) | {"grades": grades}))


def layout_of(X: object) -> Layout:
    """Read what a collection, as the user gave it, says of its channels and step."""
    X = as_pandas(X)
    first = X[0] if isinstance(X, list) and X else X
    if isinstance(first, np.ndarray):
        has_channels = first.ndim == 2 + (first is X)
        return _marked(first.dtype, first.shape[-2] if has_channels else 0)
    if is_labelled(X):
        gap = _one_step(X["step"].values) if "step" in X.coords else None
        if "time" in X.indexes:  # unlike a step, times stay true when thinned out
            gap = usual_step(X.indexes["time"])
        channels = X["channel"].values.ravel() if "channel" in X.coords else None
        return _marked(X.dtype, X.sizes.get("channel", 0)) | make_layout(channels, gap)
    if isinstance(X, pd.DataFrame):
        if not is_long(X):
            return make_layout(None, usual_step(X.columns))
        layout = make_layout(X.columns, usual_step(X.index))
        if _is_numbered(layout["channels"]):  # sktime's pipelines make arrays frames
            layout |= _marked(X.to_numpy().dtype, X.shape[1])
        return layout
    if isinstance(X, list) and isinstance(first, pd.DataFrame):
        names = first.index if share_channels(X) else None
        return make_layout(names, usual_step(first.columns))
    return Layout()


def layout_of_one(series: object) -> Layout:
    """As ``layout_of``, for one series of shape (channel, time) or (time,)."""
    if isinstance(series, pd.Series):
        return make_layout(None, usual_step(series.index))
    return layout_of(series if is_labelled(series) else [series])


def share_channels(frames: list[pd.DataFrame]) -> bool:
    """Whether the rows of some (channel, time) frames have the same names."""
    names = {frozenset(frame.index) for frame in frames}
    return len(names) == 1 and frames[0].index.is_unique


def conform(cases: Collection, layout: Layout, fitted: Layout | Mapping) -> Collection:
    """Give new cases a model's order of channels, or refuse a mismatch."""
    if "step" in layout and "step" in fitted:
        _check_step(layout["step"], fitted["step"])
    given, wanted = layout.get("channels"), fitted.get("channels")
    if not given or not wanted or given == wanted:
        return cases
    order = _find(wanted, given)
    if order is None or order == list(range(len(given))):
        return cases
    if not (layout["by_name"] and fitted["by_name"]):
        raise ValueError(
            f"X was read with the channels {given}, but the model's training series "
            f"with {wanted}. Give from_long channels={wanted}, or put a wide "
            "table's columns in that order. If you have rearranged an array since it "
            "was read, name its channels with datasets.with_metadata."
        )
    if -1 in order:
        raise ValueError(
            f"X needs one channel named {wanted[order.index(-1)]!r}. It has {given}, "
            f"and the model was fitted on {wanted}."
        )
    if isinstance(cases, list):
        return [case[order] for case in cases]
    return cases.take(order, axis=1)


def conform_one[S](series: S, fitted: Layout | Mapping) -> S | np.ndarray:
    """As ``conform``, for one series."""
    if not (layout := layout_of_one(series)):
        return series
    return conform([np.atleast_2d(np.asarray(series, float))], layout, fitted)[0]


def _marked(dtype: np.dtype, n_channels: int) -> Layout:
    layout: Layout = dict(dtype.metadata or ()).get(_MARK, {}).copy()
    if len(layout.get("channels", ())) != n_channels:  # some have been dropped
        layout.pop("channels", None)
    return layout


def _one_step(steps: np.ndarray) -> Gap:
    """xarray.concat gives each case its own step, if the parts' steps differ."""
    if steps.max() / steps.min() > _SAME_STEP:
        raise ValueError(
            f"X mixes the steps {steps.min()} and {steps.max()}. Read all its parts "
            "with one step=."
        )
    return steps.min()


def _gap(step: float | str) -> Gap:
    return pd.Timedelta(step).to_timedelta64() if isinstance(step, str) else step


def _check_step(given: float | str, wanted: float | str) -> None:
    if isinstance(given, str) != isinstance(wanted, str):
        return  # a number has no unit to compare with a duration's
    if not 1 / _SAME_STEP < np.divide(_gap(given), _gap(wanted)) < _SAME_STEP:
        raise ValueError(
            f"X has a step of {given} between readings, but the model was fitted on "
            f"a step of {wanted}. Read it with from_long or from_wide and "
            f"step={wanted!r}, or resample it to that step."
        )


def _find(wanted: list[str], given: list[str]) -> list[int] | None:
    """Return the place of each wanted name, or -1; None if names tell nothing."""
    numbered = _is_numbered(wanted), _is_numbered(given)
    if all(numbered) or (any(numbered) and set(wanted).isdisjoint(given)):
        return None
    folded = [name.strip().casefold() for name in given]

    def place(name: str) -> int:
        # The loaders find a column whatever its letter case, and so must a model.
        for names, key in (given, name), (folded, name.strip().casefold()):
            if names.count(key) == 1:
                return names.index(key)
        return -1

    order = list(map(place, wanted))
    return [at if order.count(at) == 1 else -1 for at in order]


def _is_numbered(names: list[str]) -> bool:
    """Whether these are the names that pandas and sktime give to unnamed channels."""
    return all(re.fullmatch(f"(var_|dim_)?{i}", name) for i, name in enumerate(names))
