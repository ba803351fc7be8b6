"""The record that describes a fitted shapelet, and what its finders share."""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from sklearn.utils import check_scalar

from aeon_ordinal._shapelets.cdcover import WordIndex
from aeon_ordinal._shapelets.sax import spell

MOST_EXACT_SECONDS = 600


@dataclass(frozen=True, eq=False)
class Shapelet:
    """A stretch of a training series that tells grades apart.

    Attributes
    ----------
    values : ndarray
        ``X[case][channel, start : start + length]``, with any gaps filled.
    case, channel, start, length : int
        Where it lies in the training data, in time points.
    score : float
        Its quality, by the measure that chose it.
    word : str
        Its SAX word.
    coverage : tuple of int
        For each grade, lowest first, the training cases that contain the word.
        Nominal classes follow ``classes_``.
    """

    values: np.ndarray = field(repr=False)
    case: int
    channel: int
    start: int
    length: int
    score: float
    word: str
    coverage: tuple[int, ...]


def build_shapelets[S: Shapelet](
    values: np.ndarray, records: dict[str, np.ndarray], record: type[S]
) -> list[S]:
    """Make records from their values, end to end, and an array for each other field."""
    columns = {name: column.tolist() for name, column in records.items()}
    columns["coverage"] = list(map(tuple, columns["coverage"]))
    pieces = np.split(values.copy(), np.cumsum(records["length"]))[:-1]
    return [
        record(piece, **{name: column[i] for name, column in columns.items()})
        for i, piece in enumerate(pieces)
    ]


def describe_words(
    index: WordIndex,
    cases: np.ndarray,
    channels: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
) -> dict[str, np.ndarray]:
    """Return the fields ``word`` and ``coverage`` for substrings of SAX series."""
    points = index.sax.starts(cases, channels) + starts
    words = zip(points, points + lengths, strict=True)
    return {
        "word": np.array([spell(index.sax.values[a:b]) for a, b in words], str),
        "coverage": index.coverage(cases, channels, starts, lengths),
    }


def check_time_limit(minutes: float | None) -> float:
    """Return the limit in seconds."""
    minutes = minutes or np.inf  # 0 is aeon's "no limit"
    return 60 * check_scalar(minutes, "time_limit_in_minutes", Real, min_val=0)
