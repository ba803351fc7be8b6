"""A log in a folder of Parquet files."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd

from aeon_ordinal._extras import import_extra

if TYPE_CHECKING:
    from dask.dataframe import DataFrame

FILE = "aeon_ordinal file"  # the attribute of a partition that says where it is from
_PIECE = 2**26  # bytes; a larger file is split between its row groups
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


class _Piece(NamedTuple):
    file: Path
    row_groups: list[int] | None  # None for all
    keys: pd.DataFrame  # one row, of what the names of its folders say


def read_parquet(path: str | Path) -> DataFrame:
    """Open a Parquet file, or a folder of them, as the commands do.

    Unlike in Dask's own reader, the folder ``engine=007`` gives the id ``"007"``, and
    files may store a column in different types.

    Parameters
    ----------
    path : str or Path
        Every worker must find it at the same place. Subfolders are read too, but not
        names that begin with ``.`` or ``_``.

    Returns
    -------
    dask.dataframe.DataFrame
        The files in order of name, with ``part.9`` before ``part.10``.
    """
    dask, dd = import_extra("dask"), import_extra("dask.dataframe")
    root = Path(path).resolve(strict=True)
    files = _find_files(root) if root.is_dir() else [root]
    keys = _read_keys([file.relative_to(root).parent for file in files])
    pieces = [
        _Piece(file, groups, keys.iloc[[number]])
        for number, file in enumerate(files)
        for groups in _split(file)
    ]
    heads = (_read_piece(piece._replace(row_groups=[])) for piece in pieces)
    meta = next((head for head in heads if head.shape[1]), pd.DataFrame())
    # Dask would turn dates and decimals into text.
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(
            _read_piece, pieces, args=[list(meta)], meta=meta, enforce_metadata=False
        )


def name_rows(part: pd.DataFrame) -> pd.DataFrame:
    """Add any file's name to the labels of rows, by which errors point to a cell."""
    if FILE not in part.attrs:
        return part
    return part.set_axis([f"{row} of {part.attrs[FILE]}" for row in part.index])


def _find_files(root: Path) -> list[Path]:
    def is_data(file: Path) -> bool:
        names = file.relative_to(root).parts
        # Hive's own files have no suffix.
        named = file.suffix.lower() in (".parquet", ".pq", ".parq", "")
        return named and file.is_file() and not any(n[0] in "._" for n in names)

    def place(file: Path) -> list[str | int]:
        words = re.split(r"([0-9]+)", file.as_posix())
        return [*(int(w) if i % 2 else w for i, w in enumerate(words))]

    found = sorted(filter(is_data, root.rglob("*", recurse_symlinks=True)))
    if not found:
        raise ValueError(f"The folder {root} holds no Parquet files.")
    return sorted(found, key=place)


def _read_keys(folders: list[Path]) -> pd.DataFrame:
    """Read names such as ``site=north``. Only plainly written integers are numbers."""
    names = [[name.partition("=") for name in folder.parts] for folder in folders]
    rows = [
        {unquote(key): unquote(value) for key, is_key, value in parts if is_key}
        for parts in names
    ]
    keys = pd.DataFrame(rows, range(len(rows)), dtype=str).replace(_NO_KEY, np.nan)
    for name, column in keys.items():
        if column.dropna().str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all():
            keys[name] = column.astype("Int64" if column.hasnans else "int64")
    return keys


def _split(file: Path) -> list[list[int] | None]:
    if (size := file.stat().st_size) <= _PIECE:
        return [None]
    n_groups = (
        import_extra("pyarrow.parquet", "dask").read_metadata(file).num_row_groups
    )
    runs = np.array_split(range(n_groups), min(n_groups, size // _PIECE + 1))
    return [run.tolist() for run in runs]


def _read_piece(piece: _Piece, wanted: list[Hashable] | None = None) -> pd.DataFrame:
    from pyarrow import ArrowInvalid
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(piece.file) as file:
            groups = piece.row_groups
            table = file.read() if groups is None else file.read_row_groups(groups)
            earlier = map(file.metadata.row_group, range(groups[0] if groups else 0))
            first = sum(group.num_rows for group in earlier)
    except ArrowInvalid as error:
        raise ValueError(f"Cannot read {piece.file}: {error}") from None
    frame = table.to_pandas()
    if levels := [name for name in frame.index.names if name and name not in frame]:
        frame = frame.reset_index(levels)
    if frame.columns.empty:  # as pandas saves a day without data
        return pd.DataFrame(columns=wanted)
    frame.index = pd.RangeIndex(first, first + len(frame))
    frame.attrs[FILE] = str(piece.file)
    for name, key in piece.keys.items():
        if name not in frame:
            frame[name] = key.array.repeat(len(frame))
    if wanted is not None and (odd := set(wanted) ^ set(frame)):
        raise ValueError(
            f"{piece.file} and the log's first file differ in the columns "
            f"{sorted(map(str, odd))}. All the files need the same columns."
        )
    return frame if wanted is None else frame[wanted]
