"""Writing files that are safe to open, and that overwrite nothing of the user's."""

import json
import re
import shutil
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import TextIO

import pandas as pd

# A signed number is no formula, and as an id or a grade it must stay as it is.
_FORMULA = re.compile(r"(?![-+]\d+([.,]\d+)?\Z)\s*[=+\-@]|[\t\r]")
_MANIFEST = ".aeon-ordinal-report.json"


def write_csv(
    table: pd.DataFrame, path: Path | TextIO, *, index: bool = True, **marks: object
) -> None:
    """Write a table in which a spreadsheet will take no text for a formula."""
    safe = table.rename(index=_as_text, columns=_as_text)
    safe = safe.rename_axis(index=_as_text, columns=_as_text)
    safe.apply(_guard).to_csv(path, index=index, **marks)


def copy_report(report: Path, output: Path) -> Path:
    """Replace the last report in ``output``, and return where the new one is.

    If a file of the user's is in the way, that is a numbered subfolder.
    """
    files = {
        file.relative_to(report).as_posix(): digest(file)
        for file in report.rglob("*")
        if file.is_file()
    }
    folder, numbers = output, count(1)
    _remove_report(folder)
    while any(_is_taken(folder / name) for name in files):
        folder = output / f"report-{next(numbers)}"
        _remove_report(folder)
    folder.mkdir(exist_ok=True)
    # The list comes first, so that a copy which is cut short is cleared away too.
    (folder / _MANIFEST).write_text(json.dumps(files))
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(report / name, folder / name)
    return folder


def _guard(column: pd.Series) -> pd.Series:
    if column.dtype.kind != "O":
        return column
    # As objects, whole numbers beside missing ones do not turn into floats.
    return pd.Series(map(_as_text, column), column.index, object)


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _remove_report(folder: Path) -> None:
    """Delete the files that an earlier run wrote, unless they were changed since."""
    try:
        written = json.loads((folder / _MANIFEST).read_text())
    except OSError, ValueError:
        return
    for name, known in written.items():
        file = folder / name
        is_inside = file.resolve().is_relative_to(folder.resolve())
        if is_inside and file.is_file() and digest(file) == known:
            file.unlink()
            with suppress(OSError):  # a folder that still holds something stays
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()
    (folder / _MANIFEST).unlink()


def _is_taken(path: Path) -> bool:
    return path.exists(follow_symlinks=False) or any(map(Path.is_file, path.parents))


def digest(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()
