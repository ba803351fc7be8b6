"""Names, groups and static values for any collection of series."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd
from numpy.typing import ArrayLike

from aeon_ordinal._frames import as_pandas
from aeon_ordinal._labelled import is_labelled, label
from aeon_ordinal._layout import coordinates, layout_of, mark, mark_grades
from aeon_ordinal._series import as_cases, pack
from aeon_ordinal._table import check_groups
from aeon_ordinal._typing import SeriesLike
from aeon_ordinal.datasets._columns import trim
from aeon_ordinal.datasets._static import static_coordinates, static_values

if TYPE_CHECKING:
    from xarray import DataArray


def with_metadata(
    X: SeriesLike,
    channels: Sequence[Hashable] | None = None,
    groups: ArrayLike | None = None,
    static: pd.DataFrame | Mapping[str, ArrayLike] | None = None,
) -> DataArray:
    """Label a collection with its channels' names and what is known of its cases.

    Parameters
    ----------
    X : collection of series
        What it already says of itself is kept, unless it is given again here.
    channels : list of str, optional
        A name for each channel.
    groups : array-like of shape (n_cases,), optional
        The patient, machine or other source of each case.
    static : DataFrame, or dict of columns, optional
        Numbers or categories, such as age and sex, with a row for each case in the
        order of ``X``. They may be missing.

    Returns
    -------
    xarray.DataArray with the dimensions (case, channel, time)
        Short cases are padded with NaN. ``X.values`` is the plain array.

    Examples
    --------
    >>> import numpy as np
    >>> X = with_metadata(np.ones((3, 2, 9)), ["heat", "load"], ["ann", "ann", "bo"])
    >>> X[1:].group.values.tolist(), X.sel(channel="load").shape
    (['ann', 'bo'], (3, 9))
    """
    cases = as_cases(X)
    pack(cases)  # it checks their shapes
    layout = layout_of(X)
    labelled = X if is_labelled(X) else label(cases, coordinates(layout))
    if channels is not None:
        names = [channels] if isinstance(channels, str) else list(map(str, channels))
        if not len(names) == len(set(names)) == labelled.sizes["channel"]:
            raise ValueError(
                f"channels must give each of the {labelled.sizes['channel']} "
                f"channel(s) a name of its own; got {names}."
            )
        labelled = labelled.assign_coords(channel=names)
    elif "channels" in layout and not layout["by_name"]:
        # A loader's names may be stale, so they stay a safety net.
        labelled = labelled.copy(data=mark(labelled.values.astype(float), layout))
    if groups is not None:
        check_groups(groups, len(cases))
        labelled = labelled.assign_coords(group=("case", pd.Series(groups).to_numpy()))
    if static is not None:
        labelled = labelled.assign_coords(_static(static, len(cases)))
    return mark_grades(labelled, layout.get("grades"))


def _static(
    static: pd.DataFrame | Mapping[str, ArrayLike], n_cases: int
) -> dict[Hashable, object]:
    static = as_pandas(static)
    if not isinstance(static, pd.DataFrame | Mapping):
        raise TypeError(
            "static must be a DataFrame or a dict of columns, as in {'age': ages}; got "
            f"{type(static).__name__}."
        )
    columns = [pd.Series(values, name=name) for name, values in static.items()]
    if len({str(column.name) for column in columns}) < len(columns):
        raise ValueError(f"static has two columns of one name: {list(static)}.")
    for column in columns:
        if len(column) != n_cases:
            raise ValueError(
                f"static must give {column.name!r} a value for each of the {n_cases} "
                f"cases; got {len(column)}."
            )
    return static_coordinates(static_values(trim(column)) for column in columns)
