"""The commands' tables, in CSV or Parquet files."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import pandas as pd
from pandas.io.common import get_handle

from aeon_ordinal._extras import import_extra
from aeon_ordinal.benchmarking._files import write_csv
from aeon_ordinal.datasets._columns import find

_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"]


@dataclass(frozen=True)
class Dialect:
    """How a CSV file is written, in the terms of ``pandas.read_csv``."""

    sep: str
    decimal: str
    thousands: str | None
    encoding: str
    skiprows: int
    na_values: list[str]

    @staticmethod
    def add_options(command: ArgumentParser) -> None:
        option = command.add_argument_group("CSV files").add_argument
        option("--sep", default=",", type=character, help=r"the separator; \t is a tab")
        option("--decimal", default=".", type=character, help="the decimal mark")
        option("--thousands", type=character, help="the mark between thousands")
        option("--encoding", default="utf-8", help="such as cp1252 (default: utf-8)")
        option("--skiprows", default=0, type=int, metavar="N", help="title lines")
        option(
            "--na-values", default=[], nargs="+", metavar="MARK",
            help="further marks of a missing value, such as -999",
        )  # fmt: skip

    @classmethod
    def take(cls, options: dict) -> Self:
        return cls(*(options.pop(field.name) for field in fields(cls)))

    def check(self, path: Path) -> None:
        """Refuse a table that is not there, or that these options cannot change."""
        if not path.exists():
            hint = " To read many files, name their folder." if "*" in path.name else ""
            raise FileNotFoundError(f"There is no file or folder {path}.{hint}")
        if (self.na_values or self.thousands) and (path.is_dir() or is_parquet(path)):
            raise ValueError(
                f"--na-values and --thousands are for CSV, and {path} is read as "
                "Parquet. Store the readings as numbers, with nulls for missing ones."
            )

    def read(self, path: Path, text: Iterable[Hashable]) -> pd.DataFrame:
        """Read a table. The ``text`` columns stay as written, as 007 and None must."""
        if is_parquet(path):
            return pd.read_parquet(path)
        options = vars(self) | {"index_col": False, "keep_default_na": False}
        try:
            head = pd.read_csv(path, nrows=20, **options)
            kept = [find(head, name) for name in text]
            options["na_values"] = {
                name: self.na_values + ([""] if name in kept else _MISSING)
                for name in head
            }
            frame = pd.read_csv(
                path, dtype=dict.fromkeys(kept, str), low_memory=False, **options
            )
        except (EOFError, LookupError, UnicodeError, pd.errors.ParserError) as error:
            raise ValueError(
                f"Cannot read {path}: {str(error).strip()}. Check --sep, --skiprows "
                "and --encoding."
            ) from error
        frame.index += 2 + self.skiprows  # so that errors count rows as the file does
        if (blank := frame.isna().all(axis=1)).any():  # they made 30 into 30.0
            frame = frame[~blank].apply(_whole)
        return frame

    def write(self, parts: Iterable[pd.DataFrame], path: Path | None) -> None:
        """Write a table's parts in turn, as UTF-8 if in CSV. With no path, print them.

        ``parts`` is gone through more than once.
        """
        if path and is_parquet(path):
            _write_parquet(parts, path)
            return
        with get_handle(
            path or sys.stdout, "w", encoding="utf-8", compression="infer"
        ) as file:
            for number, part in enumerate(_with_times_alike(parts)):
                marks = {"sep": self.sep, "decimal": self.decimal, "header": not number}
                write_csv(part, file.handle, index=False, **marks)


def _write_parquet(parts: Iterable[pd.DataFrame], path: Path) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    schema = pa.Schema.from_pandas(next(iter(parts)), preserve_index=False)
    with ParquetWriter(path, schema) as file:
        for part in parts:
            file.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))


def _with_times_alike(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Spell out times. By itself pandas omits the hours from a part of midnights."""

    def finest(times: pd.Series) -> pd.Series:
        units = "D", "s", "ms", "us"
        plain = times.dt.tz_localize(None) if times.dtype.kind == "M" else times
        return times.iloc[[(plain != plain.dt.floor(u)).argmax() for u in units]]

    names = [name for name, c in next(iter(parts)).items() if c.dtype.kind in "mM"]
    models = {n: finest(pd.concat(finest(part[n]) for part in parts)) for n in names}
    for part in parts:
        part = part.copy(deep=False)
        for name, model in models.items():
            text = pd.concat([model, part[name]]).astype(str)
            part[name] = text.array[len(model) :]
        yield part


def is_parquet(path: Path) -> bool:
    """Whether a file is Parquet. If so, this checks that pyarrow is installed."""
    named = path.suffix.lower() in (".parquet", ".pq")
    return named and bool(import_extra("pyarrow", "logs"))


def _whole(column: pd.Series) -> pd.Series:
    is_whole = column.dtype.kind == "f" and (column % 1 == 0).all()
    return column.astype("int64") if is_whole and column.abs().max() < 2**53 else column


def character(text: str) -> str:
    if len(text := text.replace(r"\t", "\t")) != 1:
        raise ArgumentTypeError(f"needs one character; got {text!r}")
    return text
