"""Static values, such as a patient's age or a machine's make."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from aeon_ordinal.datasets._cases import Columns, listed
from aeon_ordinal.datasets._columns import NO_READING, cell, find, names, readings


def static_columns(frame: pd.DataFrame, static: Columns | None) -> list[pd.Series]:
    """Read the static columns. They keep the names given, whatever the table's case."""
    wanted = [] if static is None else listed(static)
    return [static_values(frame[find(frame, name)]).rename(name) for name in wanted]


def static_values(column: pd.Series) -> pd.Series:
    """Return a column as floats if it holds numbers, and else as categories."""
    if column.dtype.kind in "mM":
        raise ValueError(
            f"The static column {column.name!r} holds times. Turn them into numbers, "
            "such as an age in years."
        )
    if isinstance(column.dtype, pd.CategoricalDtype):
        return names(column)
    if column.dtype.kind not in "biuf":
        text = column.dropna().drop_duplicates().astype(str).str.lower()
        text = text[~text.isin(NO_READING)].replace({"false": "0", "true": "1"})
        is_word = pd.to_numeric(text, errors="coerce").isna()
        # Nobody pads a measurement with zeros, so 01 beside a word is a code.
        has_codes = is_word.any() and text.str.fullmatch(r"0\d+").any()
        if has_codes or is_word.mean() >= 0.5:
            return names(column)
        if is_word.any():
            raise ValueError(
                f"{cell(text, is_word)} is not a number, but most of the column's "
                "values are. Correct it, leave it empty or, if they are all names, "
                "convert the column with .astype('category')."
            )
    return pd.Series(readings(column), column.index, name=column.name)


def static_coordinates(columns: Iterable[pd.Series]) -> dict[Hashable, object]:
    """Make coordinates of static values, given a row for each case."""
    return {f"static_{column.name}": ("case", _array(column)) for column in columns}


def _array(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "f":
        return column.to_numpy()
    return column.astype(object).to_numpy(na_value=None)
