"""Graded series, with their groups, from ``.npz`` files."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Order, SeriesLike
from aeon_ordinal.datasets._metadata import with_metadata
from aeon_ordinal.labels import OrdinalScale

_OF_EACH_CASE = ("y", "groups", "test")


def read_npz(path: Path, order: Order) -> list[tuple[SeriesLike, pd.Series]]:
    """Read the training and the test cases, or all of them if there is no split."""
    arrays = _arrays(path)
    channels = list(arrays["channels"]) if "channels" in arrays else None
    X = with_metadata(arrays["X"], channels, arrays.get("groups"))
    labels = arrays["y"]
    if (names := arrays.get("grades")) is not None:
        if not np.isin(labels, np.arange(len(names))).all():
            raise ValueError(
                f"y in {path} must hold places in its grades, 0 to {len(names) - 1}."
            )
        labels, order = names[labels.astype(int)], names if order is None else order
    scale = OrdinalScale.from_labels(labels, order)
    y = pd.Categorical.from_codes(scale.ranks(labels), scale.grades, ordered=True)
    if (test := arrays.get("test")) is None:
        return [(X, pd.Series(y))]
    if set(test.tolist()) != {False, True}:
        raise ValueError(
            f"test in {path} must be True for some cases and False for the others."
        )
    return [(X[test == side], pd.Series(y[test == side])) for side in (False, True)]


def _arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as file:
            known = {"X", "grades", "channels", *_OF_EACH_CASE} & file.keys()
            arrays = {name: file[name] for name in known}
    except (BadZipFile, EOFError, ValueError) as error:
        raise ValueError(
            f"{path} is not a file of plain arrays, as numpy.savez writes. Pickled "
            "objects are never loaded, so save text with .astype(str)."
        ) from error
    if not {"X", "y"} <= arrays.keys():
        raise ValueError(f"{path} must hold the arrays X and y.")
    for name in _OF_EACH_CASE:
        if name in arrays and arrays[name].shape != arrays["X"].shape[:1]:
            raise ValueError(
                f"{name} in {path} must have one value for each case; its shape is "
                f"{arrays[name].shape}, and that of X is {arrays['X'].shape}."
            )
    return arrays
