"""Graded series from the archives and from ``.ts`` and ``.npz`` files."""

import glob
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.datasets import load_classification, load_regression
from aeon.datasets.dataset_collections import get_downloaded_tsc_tsr_datasets
from aeon.datasets.tser_datasets import tsr_zenodo

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._layout import conform, layout_of, mark
from aeon_ordinal._recoding import note_grades
from aeon_ordinal._typing import Order, SeriesLike, Step
from aeon_ordinal.datasets._npz import read_npz
from aeon_ordinal.datasets._spectra import SPECTRA
from aeon_ordinal.datasets._ts import read_ts
from aeon_ordinal.labels import OrdinalScale

ORDINAL_SUITE = (
    "DistalPhalanxOutlineAgeGroup",
    "MiddlePhalanxOutlineAgeGroup",
    "DistalPhalanxTW",
    "ProximalPhalanxTW",
    "EthanolLevel",
    "Covid3Month_disc",
    "AppliancesEnergy",
    "FloodModeling1",
    "DailyOilGasPrices",
    "BitcoinSentiment",
    "SteamPredictor",
)
FIELD_SUITE = (
    "TremorTIM",
    "GaitStage",
    "EngineWear",
    "HydraulicAccumulator",
    "BearingFaultSize",
    "HeartRate",
    "BatteryCapacity",
    "AirCarbonMonoxide",
)
BUNDLED_SETS = ("Covid3Month_disc", "CardanoSentiment")
SPECTRA_SETS = tuple(SPECTRA)

_SPLITS = ("TRAIN", "TEST")
_SPLIT_FILE = re.compile(r"(.+)_(TRAIN|TEST)\.ts", re.IGNORECASE)

type Cases = tuple[SeriesLike, np.ndarray | pd.Series | pd.Categorical]


def load_ordinal(
    source: str | Path,
    split: str | None = None,
    extract_path: str | Path | None = None,
    *,
    order: Order = None,
    n_grades: int = 5,
    step: Step = None,
) -> Cases:
    """Load graded time series.

    Parameters
    ----------
    source : str or Path
        The name of a set in aeon's archives, such as those of ``ORDINAL_SUITE``;
        one of ``SPECTRA_SETS``, which need the ``benchmark`` extra; a folder that
        holds ``<name>_TRAIN.ts`` and ``<name>_TEST.ts``; a ``.ts`` file; or a
        ``.npz`` file, which may hold groups, as those of ``FIELD_SUITE`` do.
    split : {"train", "test"}, optional
        By default both splits, training cases first, or just the file named.
    extract_path : str or Path, optional
        A folder with a subfolder or a ``.npz`` file for each named set. aeon
        downloads a set of its archives that is neither there nor bundled with it.
    order : sequence, optional
        The class labels from lowest to highest. Three or more words need it.
    n_grades : int, default=5
        A numeric target is cut into this many grades, at quantiles of the training
        targets. A value on a cut goes to the lower grade.
    step : number, duration or "ignore", optional
        For a ``.ts`` file with timestamps, as in :func:`from_long`.

    Returns
    -------
    X : ndarray of shape (n_cases, n_channels, n_timepoints), or list of 2D arrays
        A ``.npz`` file gives labelled series, and always a categorical ``y``.
    y : ndarray of shape (n_cases,), or an ordered categorical Series given ``order``

    Examples
    --------
    >>> X, y = load_ordinal("CardanoSentiment", "train")
    >>> X.shape, np.unique(y)
    ((74, 2, 24), array([0, 1, 2, 3, 4]))
    """
    if split is not None and str(split).upper() not in _SPLITS:
        raise ValueError(f"split must be 'train', 'test' or None; got {split!r}.")
    parts = load_ordinal_splits(
        source, extract_path, order=order, n_grades=n_grades, step=step
    )
    if len(parts) == 1:
        if split is not None:
            raise ValueError(
                f"{source} has no {split} split. Leave split unset, or keep a pair of "
                "files named <name>_TRAIN.ts and <name>_TEST.ts, or give a .npz file "
                "a test mask."
            )
        return parts[0]
    if split is None and (named := _SPLIT_FILE.fullmatch(Path(source).name)):
        split = named[2]
    if split is not None:
        return parts[_SPLITS.index(split.upper())]
    return join_cases(parts)


def load_ordinal_splits(
    source: str | Path,
    extract_path: str | Path | None = None,
    *,
    order: Order = None,
    n_grades: int = 5,
    step: Step = None,
) -> list[Cases]:
    """Load the training and the test split at once, each as ``(X, y)``.

    The parameters are those of :func:`load_ordinal`. A file that is not one of a
    ``_TRAIN.ts`` and ``_TEST.ts`` pair, nor has a ``test`` mask, gives a list of one.

    Examples
    --------
    >>> [len(y) for X, y in load_ordinal_splits("Covid3Month_disc")]
    [140, 61]
    """
    folder = None if extract_path is None else Path(extract_path).expanduser()
    path = _find(source, folder)
    if path is None:
        read = _fetch(str(source), folder, step)
    elif path.suffix.lower() == ".npz":
        return [(note_grades(X, y), y) for X, y in read_npz(path, order)]
    else:
        read = [*read_ts(_files(path), step)]
    series, targets = zip(*read, strict=True)
    y = np.concatenate(targets)
    if y.dtype.kind != "f":
        grades = _grade(y, order)
    elif order is None:
        grades = _cut(y, targets[0], n_grades)
    else:
        raise ValueError(
            f"{source} has a numeric target, which is cut into n_grades grades. "
            "order= is for class labels: leave it unset."
        )
    parts = [grades[: len(series[0])], grades[len(series[0]) :]]
    if order is not None:
        parts = [pd.Series(part) for part in parts]
    return [
        (note_grades(_join_series((X,)), grades), part)
        for X, part in zip(series, parts, strict=False)
    ]


def join_cases(parts: list[Cases]) -> Cases:
    """Join ``(X, y)`` pairs end to end, as one array if all series have one shape.

    Labelled series of one length stay labelled.

    Examples
    --------
    >>> X, y = join_cases(load_ordinal_splits("Covid3Month_disc"))
    >>> X.shape
    (201, 1, 84)
    """
    series, labels = zip(*parts, strict=True)
    X = _join_series(series)
    if all(isinstance(y, pd.Series) for y in labels):
        return X, pd.concat(labels, ignore_index=True)
    return X, np.concatenate(labels)


def _join_series(series: tuple[SeriesLike, ...]) -> SeriesLike:
    labelled = [X for X in series if is_labelled(X)]
    if len(labelled) == len(series):
        from xarray import concat

        return concat(labelled, "case", join="exact")
    layout, cases = layout_of(series[0]), list[np.ndarray]()
    for part in series:
        cases.extend(conform(list(map(np.asarray, part)), layout_of(part), layout))
    X = np.stack(cases) if len({case.shape for case in cases}) == 1 else cases
    return mark(X, layout) if layout else X


def _find(source: str | Path, folder: Path | None) -> Path | None:
    """Return the file or folder that ``source`` names, if there is one."""
    path = Path(source).expanduser()
    places = [path] if folder is None else [folder / path, folder / f"{path}.npz", path]
    # A download that failed leaves an empty folder, which must not hide a set.
    filled = (place for place in places if place.is_file() or any(place.glob("*")))
    return next(filled, path if path.is_dir() else None)


def _fetch(name: str, folder: Path | None, step: Step) -> list[Cases]:
    """Read a set from the package that holds it, or have aeon download it."""
    if name != Path(name).stem:
        raise FileNotFoundError(f"There is no file or folder {name!r}.")
    if name in FIELD_SUITE:
        raise FileNotFoundError(
            f"The field suite is not downloaded. Give the folder that holds {name}.npz "
            "as extract_path (--data-dir)."
        )
    if name in SPECTRA:
        return [*SPECTRA[name]()]
    load = load_regression if name in tsr_zenodo else load_classification
    # Given a folder, aeon overlooks the sets that it already has.
    cache = None if name in get_downloaded_tsc_tsr_datasets() else folder
    read = [load(name, split, cache, return_metadata=True) for split in _SPLITS]
    if not read[0][2]["timestamps"]:
        return [(X, y) for X, y, _ in read]
    # aeon has misread the files, so they are read again from where it keeps them.
    home = cache or Path(os.environ.get("AEON_DATA", "~/aeon_data")).expanduser()
    stem = name.removesuffix("_nmv").removesuffix("_eq")
    variant = home / stem / f"{name}_TRAIN.ts"
    return [*read_ts(_files(variant if variant.exists() else home / stem), step)]


def _files(path: Path) -> list[Path]:
    """Return the training and test files that ``path`` stands for, or one file."""
    if path.is_dir():
        found = _named(path, f"{path.name}_TRAIN.ts")
        found = found or [*path.glob("*_TRAIN.ts", case_sensitive=False)]
        if len(found) != 1:
            raise ValueError(
                f"The folder {path} must hold one <name>_TRAIN.ts file; it has "
                f"{len(found)}. Name the file, or for a folder of sets pass the set's "
                "name and give the folder as extract_path (--data-dir)."
            )
        path = found[0]
    if path.suffix.lower() != ".ts":
        raise ValueError(f"{path} is not a .ts or .npz file.")
    if named := _SPLIT_FILE.fullmatch(path.name):
        train, test = (_named(path.parent, f"{named[1]}_{s}.ts") for s in _SPLITS)
        if len(train) == len(test) == 1:
            return train + test
    return [path]


def _named(folder: Path, name: str) -> list[Path]:
    """Find the files with this name, in any letter case."""
    return [*folder.glob(glob.escape(name), case_sensitive=False)]


def _cut(y: np.ndarray, y_train: np.ndarray, n_grades: int) -> np.ndarray:
    if not isinstance(n_grades, int | np.integer) or n_grades < 2:
        raise ValueError(f"n_grades must be a whole number from 2; got {n_grades!r}.")
    if not np.isfinite(y).all():
        case = np.isfinite(y).argmin()
        raise ValueError(f"The target of case {case} is {y[case]}: drop that case.")
    cuts = np.unique(y_train)[:-1]
    if len(cuts) >= n_grades:
        cuts = np.quantile(y_train, np.arange(1, n_grades) / n_grades)
    if not (cuts < y_train.max()).any():
        raise ValueError(
            f"Too many training targets equal {y_train.max()} to cut {n_grades} grades "
            "at quantiles. Raise n_grades, or give the file class labels."
        )
    return np.searchsorted(cuts, y)


def _grade(y: np.ndarray, order: Order) -> np.ndarray | pd.Categorical:
    """Check that class labels are graded, and spell them as ``order`` does."""
    labels = pd.Series(y, dtype="str").str.strip()
    if order is None:
        OrdinalScale.from_labels(labels)
        numbers = pd.to_numeric(labels, errors="coerce")
        whole = (numbers % 1 == 0).all()
        return numbers.to_numpy(dtype=int) if whole else labels.to_numpy(dtype=str)
    scale = OrdinalScale(order)
    spelling = {str(grade).lower(): str(grade) for grade in scale.grades}
    if len(spelling) == len(scale):  # else letter case is what tells grades apart
        labels = labels.str.lower().map(spelling).fillna(labels)
    ranks = OrdinalScale(scale.grades.astype(str)).ranks(labels)
    return pd.Categorical.from_codes(ranks, scale.grades, ordered=True)
