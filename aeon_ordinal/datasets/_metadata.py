"""Names and groups for any collection of series."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import pandas as pd
from numpy.typing import ArrayLike

from aeon_ordinal._labelled import is_labelled, label
from aeon_ordinal._layout import coordinates, layout_of, mark, mark_grades
from aeon_ordinal._series import as_cases, pack
from aeon_ordinal._table import check_groups
from aeon_ordinal._typing import SeriesLike

if TYPE_CHECKING:
    from xarray import DataArray


def with_metadata(
    X: SeriesLike,
    channels: Sequence[Hashable] | None = None,
    groups: ArrayLike | None = None,
) -> DataArray:
    """Label a collection with its channels' names and its cases' groups.

    Parameters
    ----------
    X : collection of series
        What it already says of itself is kept, unless it is given again here.
    channels : list of str, optional
        A name for each channel.
    groups : array-like of shape (n_cases,), optional
        The patient, machine or other source of each case.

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
    return mark_grades(labelled, layout.get("grades"))
