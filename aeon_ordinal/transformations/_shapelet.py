"""The record that describes a fitted shapelet."""

from dataclasses import dataclass, field

import numpy as np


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
    """

    values: np.ndarray = field(repr=False)
    case: int
    channel: int
    start: int
    length: int
    score: float
    word: str
    coverage: tuple[int, ...]
