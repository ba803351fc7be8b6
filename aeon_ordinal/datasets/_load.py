"""Graded series from the archives and from ``.ts`` and ``.npz`` files."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.datasets import load_classification, load_from_ts_file, load_regression
from aeon.datasets.dataset_collections import get_downloaded_tsc_tsr_datasets
from aeon.datasets.tser_datasets import tsr_zenodo

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._typing import Order, SeriesLike
from aeon_ordinal.datasets._npz import read_npz
from aeon_ordinal.datasets._spectra import SPECTRA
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
_SPLIT_FILE = re.compile(r"(.+)_(TRAIN|TEST)\.ts")

type Cases = tuple[SeriesLike, np.ndarray | pd.Series | pd.Categorical]


def load_ordinal(
    source: str | Path,
    split: str | None = None,
    extract_path: str | Path | None = None,
    *,
    order: Order = None,
    n_grades: int = 5,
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
    parts = load_ordinal_splits(source, extract_path, order=order, n_grades=n_grades)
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
        read = _fetch(str(source), folder)
    elif path.suffix == ".npz":
        return [*read_npz(path, order)]
    else:
        read = [load_from_ts_file(str(file)) for file in _files(path)]
    series, targets = zip(*read, strict=True)
    if any(len(y) == 0 for y in targets):
        raise ValueError(f"{source} has a file with no labelled case.")
    y = np.concatenate(targets)
    if y.dtype.kind != "f":
        grades = _restore_labels(y, order)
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
    return list(zip(series, parts, strict=False))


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
    cases = [np.asarray(case) for X in series for case in X]
    return np.stack(cases) if len({case.shape for case in cases}) == 1 else cases


def _find(source: str | Path, folder: Path | None) -> Path | None:
    """Return the file or folder that ``source`` names, if there is one."""
    path = Path(source).expanduser()
    places = [path] if folder is None else [folder / path, folder / f"{path}.npz", path]
    # A download that failed leaves an empty folder, which must not hide a set.
    filled = (place for place in places if place.is_file() or any(place.glob("*")))
    return next(filled, path if path.is_dir() else None)


def _fetch(name: str, folder: Path | None) -> list[Cases]:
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
    return [load(name, split, extract_path=cache) for split in _SPLITS]


def _files(path: Path) -> list[Path]:
    """Return the training and test files that ``path`` stands for, or one file."""
    if path.is_dir():
        own = path / f"{path.name}_TRAIN.ts"
        found = [own] if own.exists() else sorted(path.glob("*_TRAIN.ts"))
        if len(found) != 1:
            raise ValueError(
                f"The folder {path} must hold one <name>_TRAIN.ts file; it has "
                f"{len(found)}. Name the file, or for a folder of sets pass the set's "
                "name and give the folder as extract_path (--data-dir)."
            )
        path = found[0]
    if path.suffix != ".ts":
        raise ValueError(f"{path} is not a .ts or .npz file.")
    if named := _SPLIT_FILE.fullmatch(path.name):
        pair = [path.with_name(f"{named[1]}_{split}.ts") for split in _SPLITS]
        if all(file.exists() for file in pair):
            return pair
    return [path]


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


def _restore_labels(y: np.ndarray, order: Order) -> np.ndarray | pd.Categorical:
    """Undo the rewriting of labels by aeon's reader, and check that they are graded."""
    labels = pd.Series(y).str.strip().str.lower().replace("nan", None)
    if order is None:
        OrdinalScale.from_labels(labels)
        numbers = pd.to_numeric(labels, errors="coerce")
        whole = (numbers % 1 == 0).all()
        return numbers.to_numpy(dtype=int) if whole else labels.to_numpy(dtype=str)
    grades = OrdinalScale(order).grades
    as_read = [str(grade).lower().replace("?", "nan") for grade in grades]
    if len(set(as_read)) < len(as_read):
        raise ValueError(
            f"aeon's reader ignores case, so it cannot tell {grades.tolist()} apart. "
            "Rename the labels in the file."
        )
    ranks = OrdinalScale(as_read).ranks(labels)
    return pd.Categorical.from_codes(ranks, grades, ordered=True)
