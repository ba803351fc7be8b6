"""The columns of a table as people save it: found, tidied and checked."""

import re
from collections.abc import Hashable
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_object_dtype, is_string_dtype

from aeon_ordinal._frames import as_pandas

NO_READING = ["na", "n/a", "#n/a", "nan", "null", "none"]
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d\d?)?")  # neither 007 nor 1.500
_THOUSANDS = r"[-+]?(?:0|[1-9]\d{0,2}(?:\.\d{3})*)"
_AS_NUMBERS = (
    "pandas.read_csv applies decimal= and thousands= only to a column that is all "
    "numbers, so list each mark of a missing reading in na_values=, as in ['', 'NA']."
)


def tidy(frame: pd.DataFrame, keys: list[Hashable]) -> pd.DataFrame:
    """Trim text, and drop empty rows, unnamed empty columns and saved row numbers."""
    frame = as_pandas(frame)
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(
            f"Pass a DataFrame, as pandas.read_csv gives; got {type(frame).__name__}."
        )
    levels = [n for n in frame.index.names if n and n in keys and n not in frame]
    frame = frame.reset_index(levels) if levels else frame.copy(deep=False)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"The table has two columns named {twice!r}.")
    for name in frame.columns:
        frame[name] = trim(frame[name])
    frame = frame.dropna(how="all")
    for name in frame.columns:
        if str(name).startswith("Unnamed: ") and name not in keys:
            is_saved_index = re.fullmatch(r"Unnamed: 0(\.\d+)?", str(name))
            if is_saved_index or frame[name].isna().all():
                frame = frame.drop(columns=name).dropna(how="all")
    if frame.empty:
        raise ValueError("The table has no rows with anything in them.")
    return frame


def find(frame: pd.DataFrame, name: Hashable) -> Hashable:
    """Return the column with this name, whatever its letter case and padding."""
    if name in frame.columns:
        return name
    alike = [column for column in frame.columns if _fold(column) == _fold(name)]
    if len(alike) == 1:
        return alike[0]
    hint = ""
    if frame.head(20).map(lambda cell: _fold(cell) == _fold(name)).any(axis=None):
        hint = " The header seems to be further down: give pandas.read_csv skiprows=."
    elif frame.shape[1] == 1:
        hint = " Give pandas.read_csv the right sep=, and skiprows= for any title."
    raise ValueError(
        f"The table has no single column {name!r}; its columns are "
        f"{frame.columns[:12].tolist()}.{hint}"
    )


def readings(column: pd.Series) -> np.ndarray:
    """Return a column as floats, with NaN where there is no reading."""
    numbers = column
    if not is_numeric_dtype(column):
        text = column.astype("string")
        column = text.mask(text.str.lower().isin(NO_READING))
        _check_points(column.dropna())
        flags = column.str.lower().map({"false": "0", "true": "1"})
        numbers = pd.to_numeric(column.mask(flags.notna(), flags), errors="coerce")
    values = numbers.astype(float).to_numpy()  # no copy of a column of floats
    if (bad := ~np.isfinite(values) & column.notna().to_numpy()).any():
        raise ValueError(
            f"{cell(column, bad)} is not a finite number. Correct it, or leave the "
            "column out if it holds no readings. For 1,5 give pandas.read_csv "
            f"decimal=',' or thousands=','. {_AS_NUMBERS}"
        )
    return values


def names(column: pd.Series) -> pd.Series:
    """Return ids or labels, refusing two spellings of one."""
    distinct = pd.Series(column.unique().tolist(), dtype=object).dropna()
    if column.dtype.kind == "f":
        if (abs(column) > 2**53).any():
            raise ValueError(
                f"{cell(column, abs(column) > 2**53)} has lost digits as a float. Read "
                "the column with dtype=str."
            )
        # pandas reads whole numbers as floats if any row is empty.
        return column if (distinct % 1).any() else column.astype("Int64")
    folded = distinct.map(_fold)
    if (clash := folded.duplicated()).any():
        spellings = distinct[folded == folded[clash].iloc[0]].tolist()
        raise ValueError(
            f"The column {column.name!r} has both {spellings[0]!r} and "
            f"{spellings[1]!r}. If they are the same, spell them alike, as "
            ".str.strip().str.lower() does; if not, rename one."
        )
    return column


def require_filled(column: pd.Series) -> pd.Series:
    if (empty := column.isna().to_numpy()).any():
        raise ValueError(
            f"The column {column.name!r} is empty in row "
            f"{column.index[empty].tolist()[0]!r}. Fill it in, or drop the row."
        )
    return column


def cell(column: pd.Series, where: np.ndarray | pd.Series) -> str:
    """Name the first cell at which ``where`` is true."""
    row, value = next(iter(column[np.asarray(where)].astype(object).items()))
    return f"{value!r} in the column {column.name!r} (row {row!r})"


def _check_points(text: pd.Series) -> None:
    """Refuse numbers as text in which every point could mark thousands."""
    pointed = text.str.contains(".", regex=False)
    if pointed.any() and text.str.fullmatch(_THOUSANDS).all():
        raise ValueError(
            f"{cell(text, pointed)} is text, and its point could mark decimals or "
            f"thousands. {_AS_NUMBERS} Or convert it with pandas.to_numeric."
        )


def trim(column: pd.Series) -> pd.Series:
    """Strip the spaces round any text, and make empty text missing."""
    if not (is_object_dtype(column.dtype) or is_string_dtype(column.dtype)):
        return column
    codes, distinct = pd.factorize(column)
    cells = [
        (c.strip() or None) if isinstance(c, str) else c for c in distinct.tolist()
    ]
    # Given keep_default_na=False, pandas reads numbers as text if any cell is empty.
    if None in cells and all(
        c is None or (isinstance(c, str) and _PLAIN_NUMBER.fullmatch(c)) for c in cells
    ):
        cells = [
            c and (float(c) if float(c) % 1 else int(c.split(".")[0])) for c in cells
        ]
    if not is_object_dtype(column) and cells == distinct.tolist():
        return column  # as objects, long columns of text are slow
    values = np.fromiter([*cells, None], object)[codes]
    return pd.Series(values, column.index, object, column.name, copy=False)


def telling_cells(column: pd.Series) -> np.ndarray:
    """Find a cell of each kind by which ``trim`` and ``readings`` judge a column."""
    if column.dtype.kind in "biufmM":
        return np.flatnonzero(column.notna())[:1]
    rows = np.flatnonzero(column.notna() & ~column.duplicated())
    text = column.iloc[rows].astype(str).str.strip()
    kinds = {
        "empty": text == "",
        "missing": text.str.lower().isin(NO_READING),
        "plain": text.str.fullmatch(_PLAIN_NUMBER.pattern),
        "pointed": text.str.contains(".", regex=False),
        "thousands": text.str.fullmatch(_THOUSANDS),
    }
    return rows[~pd.DataFrame({k: v.array for k, v in kinds.items()}).duplicated()]


def _fold(name: object) -> str:
    return normalize("NFC", str(name)).strip().casefold()
