"""Tables whose classes form a tree: Bridges, CLEF, DD and SAIAPR.

Bridges and SAIAPR are from github.com/fhqxa/TFS-2016-0893, DD is from
github.com/fhqxa/TKDE2019, and CLEF is ImageCLEF 2007's ImCLEF07A. Save each as an .npz
with ``parents``, and with either ``X_train``, ``y_train``, ``X_test`` and ``y_test``,
or ``X``, ``y`` and each case's fold in ``folds``.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np


class Table(NamedTuple):
    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    hierarchy: dict


def load_table(name, data_dir, fold=1):
    """Read ``name``.npz from ``data_dir``, or from its subfolder ``tables``.

    A set with no split of its own is tested on one of its authors' folds, 1 to 10.
    Cases that are labelled with the root, as a few in SAIAPR are, are left out.
    """
    folder = Path(data_dir)
    folder = folder / "tables" if (folder / "tables").is_dir() else folder
    with np.load(folder / f"{name}.npz") as data:
        # Nodes count from 1. The root has the parent 0, and is no class.
        parents = dict(enumerate(data["parents"].tolist(), start=1))
        hierarchy = {
            child: parent if parents[parent] else None
            for child, parent in parents.items()
            if parent
        }
        if "folds" in data:
            is_class = np.isin(data["y"], list(hierarchy))
            X, y, folds = (data[field][is_class] for field in ("X", "y", "folds"))
            test = folds == fold
            parts = X[~test], y[~test], X[test], y[test]
        else:
            parts = tuple(data[field] for field in Table._fields[:4])
    return Table(*map(np.ascontiguousarray, parts), hierarchy)


def promote(y, hierarchy, share, seed):
    """Relabel a share of each class's cases, each with one of its ancestors at random.

    The root is no class, so the labels directly below it stay as they are.
    """
    rng, promoted = np.random.default_rng(seed), y.copy()
    for label in np.unique(y):
        ancestors, node = [], label
        while (node := hierarchy[node]) is not None:
            ancestors.append(node)
        if ancestors:
            cases = np.flatnonzero(y == label)
            chosen = rng.choice(cases, round(share * len(cases)), replace=False)
            promoted[chosen] = rng.choice(ancestors, len(chosen))
    return promoted
