"""Checks of parameters and labels that the estimators share."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from aeon_ordinal.labels import OrdinalScale


def check_count(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    return int(check_scalar(value, name, Integral, min_val=least, max_val=most))


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}; got {value!r}.")


def check_grades(y: Any, order: Any, n_cases: int) -> tuple[OrdinalScale, np.ndarray]:
    """Return the scale of training labels, and the labels as a plain array."""
    scale = OrdinalScale.from_labels(y, order)
    labels = np.asarray(y).ravel()
    if len(labels) != n_cases:
        raise ValueError(f"X has {n_cases} cases, but y has {len(labels)} labels.")
    distinct = pd.unique(labels).tolist()
    if len(distinct) < 2:
        raise ValueError(
            f"y holds only one class, {distinct[0]!r}; at least two grades are needed."
        )
    if len({isinstance(label, str) for label in distinct}) > 1 or len(distinct) > len(
        np.unique(scale.ranks(labels))
    ):
        raise ValueError(
            f"The labels {distinct[:12]} mix numbers and text, or spell one grade in "
            "two ways. Give each grade one spelling, of one type."
        )
    if order is None and len(distinct) > max(20, n_cases / 2):
        raise ValueError(
            f"y looks continuous: it has {len(distinct)} values in {n_cases} cases. "
            "Cut it into grades, as pandas.qcut does, or list the grades in order=."
        )
    return scale, labels
