"""Timelines, intervals and group answers on the field suite's test groups."""

import common  # isort: skip

import numpy as np
import pandas as pd

from aeon_ordinal import OrdinalScale
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import FIELD_SUITE, load_ordinal_splits


def measure(name, data_dir, seed):
    (X, y), (X_new, y_new) = load_ordinal_splits(name, data_dir)
    model = OrdinalShapeletClassifier(random_state=seed).fit(X, y)
    ranks = OrdinalScale(model.order_).ranks
    truth = ranks(y_new)
    low, high = map(ranks, model.predict_interval(X_new, 0.9).T)
    groups = model.predict_groups(X_new)
    medians = pd.Series(truth).groupby(X_new["group"].values, sort=False)
    right = ranks(groups["grade"]) == medians.quantile(0.5, interpolation="lower")
    return {
        "set": name,
        "window MAE": np.abs(ranks(model.predict(X_new)) - truth).mean(),
        "timeline MAE": np.abs(
            ranks(model.predict_timeline(X_new)["grade"]) - truth
        ).mean(),
        "coverage": np.mean((low <= truth) & (truth <= high)),
        "width": np.mean(high - low + 1),
        "group accuracy": right.mean(),
        "group confidence": groups.drop(columns="grade").max(axis=1).mean(),
        "flagged": model.check(X_new)["unusual"].mean(),
    }


if __name__ == "__main__":
    parser = common.parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    rows = [
        measure(name, options.data_dir, seed)
        for name in FIELD_SUITE
        for seed in range(options.seeds)
    ]
    table = pd.DataFrame(rows).groupby("set", sort=False).mean()
    table.loc["Mean"] = table.mean()
    common.show(__doc__, table)
