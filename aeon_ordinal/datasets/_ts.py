"""Series and their labels from ``.ts`` files.

aeon's reader lower-cases labels, and drops the times, signs and exponents of a
timestamped file.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Step
from aeon_ordinal.datasets._tables import from_long
from aeon_ordinal.labels._scale import value_of

_COLON = re.compile(r":(?![^()]*\))")  # but not one within a clock time's brackets
_PAIR = re.compile(r"\(([^()]+),([^(),]+)\)")

type _Tags = dict[str, list[str]]
type _Case = np.ndarray | pd.DataFrame  # (channel, time), or a row for each time


def read_ts(files: list[Path], step: Step = None) -> list[tuple[list, np.ndarray]]:
    """Return the cases of each file, and their numeric targets or class labels.

    Timestamped cases are placed by their times, with one step for all the files.
    """
    read = [_read(file) for file in files]
    timed = {
        place: case
        for cases, _ in read
        for place, case in cases.items()
        if isinstance(case, pd.DataFrame)
    }
    placed = {}
    if timed:
        table = pd.concat(timed, names=["case", "time"])
        series = from_long(table, "case", "time", step=step)
        placed = dict(zip(timed, series, strict=True))
    return [([placed.get(*item) for item in cases.items()], y) for cases, y in read]


def _read(file: Path) -> tuple[dict[str, _Case], np.ndarray]:
    """Return a file's cases, each under its place in the file, and their labels."""
    tags: _Tags = {}
    cases: dict[str, _Case] = {}
    labels = []
    # A comment may be in any encoding, and a spreadsheet pads short lines with commas.
    text = file.read_text("utf-8-sig", errors="replace")
    for number, padded in enumerate(text.split("\n"), 1):
        line, place = padded.rstrip(", \t").strip(), f"{file.name}, line {number}"
        if not line or line[0] in "#%":
            continue
        if "data" not in tags:
            if line[0] == "@":
                tag, *words = line.split()
                tags[tag[1:].lower()] = words
            continue
        try:
            *channels, label = _COLON.split(line)
            case = _case(channels, _is_set(tags, "timestamps"))
            _check_shape(case, next(iter(cases.values()), case), tags)
            labels.append(_label(label.strip(), tags))
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        cases[place] = case
    if "data" not in tags:
        raise ValueError(f"{file} has no line @data. Is it a .ts file, saved as UTF-8?")
    if not cases:
        raise ValueError(f"{file} has no labelled case.")
    return cases, np.array(labels, float if _is_set(tags, "targetlabel") else object)


def _is_set(tags: _Tags, tag: str, default: str = "false") -> bool:
    return (tags.get(tag) or [default])[0].lower() == "true"


def _case(channels: list[str], is_timed: bool) -> _Case:
    if not channels:
        raise ValueError("The readings must be followed by a colon and a label.")
    if is_timed:
        return pd.concat(map(_timed, channels), axis=1, ignore_index=True, sort=False)
    rows = [_numbers(channel.split(",")) for channel in channels]
    if len(lengths := set(map(len, rows))) > 1:
        raise ValueError(
            f"The channels have the lengths {sorted(lengths)}. Pad them with ?."
        )
    return np.array(rows)


def _timed(channel: str) -> pd.Series:
    pairs = _PAIR.findall(channel)
    if (rest := _PAIR.sub("", channel).strip(", \t")) or not pairs:
        raise ValueError(
            f"With @timeStamps true, write (time,value); got {rest[:30]!r}."
        )
    times = pd.Index([time.strip() for time, _ in pairs])
    if times.has_duplicates:
        raise ValueError(
            f"A channel has the time {times[times.duplicated()][0]} twice."
        )
    return pd.Series(_numbers([value for _, value in pairs]), times)


def _numbers(cells: list[str]) -> np.ndarray:
    try:
        return np.array([cell.replace("?", "nan") for cell in cells], float)
    except ValueError as error:
        raise ValueError(
            f"{error}. Write a number, or ? for a missing one. A file of (time,value) "
            "pairs needs @timeStamps true."
        ) from None


def _check_shape(case: _Case, first: _Case, tags: _Tags) -> None:
    is_timed = isinstance(case, pd.DataFrame)
    (n, length), (wanted, usual) = (
        c.T.shape if is_timed else c.shape for c in (case, first)
    )
    if n != wanted:
        raise ValueError(f"The case has {n} channel(s), but the first has {wanted}.")
    if length != usual and _is_set(tags, "equallength") and not is_timed:
        raise ValueError(
            f"The case has {length} readings, but the first has {usual}. Correct it, "
            "or write @equalLength false."
        )


def _label(label: str, tags: _Tags) -> str | float | None:
    """Return a target, or a class as the header spells it."""
    if _is_set(tags, "targetlabel"):
        return _numbers([label])[0]
    if not _is_set(tags, "classlabel", default="true"):
        raise ValueError("The file has no labelled case, by its @classLabel false.")
    if "\N{REPLACEMENT CHARACTER}" in label:
        raise ValueError(f"The label {label!r} cannot be read. Save the file as UTF-8.")
    listed = tags.get("classlabel", [])[1:]
    if f" {label} " in f" {' '.join(listed)} ":  # it may be of several words
        return label
    if label.lower() in ("", "?", "nan"):
        return None
    alike = [
        name for name in listed if value_of(name.lower()) == value_of(label.lower())
    ]
    if listed and len(alike) != 1:
        raise ValueError(
            f"The label {label!r} is not one of those in @classLabel, {listed}. "
            "Correct it, or list it there."
        )
    return alike[0] if listed else label
