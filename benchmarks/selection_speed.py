"""Fuzzy-rough selection: against NumPy, in batches, and at scale. One thread."""

from common import parser, seconds, show, timed

# isort: split
import resource
from concurrent.futures import ProcessPoolExecutor
from copy import copy
from multiprocessing import get_context

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale
from tables import load_table

from aeon_ordinal import LabelTree
from aeon_ordinal.transformations import FuzzyRoughSelector

TABLES = ("DD", "CLEF", "SAIAPR")
SIGMAS = (0.2, "auto")
SHAPES = ((50_000, 100), (300, 10_000))


def numpy_trial(X, y, hierarchy, chosen, n_trials=12):
    """The seconds in which NumPy scores a candidate, given the cached distances.

    It works in place, on blocks of rows that fit the cache, which is its fastest way.
    """
    tree = LabelTree(hierarchy)
    nodes, columns = tree.index(y), minmax_scale(X.astype(float)).T.copy()
    cached = np.where(tree.is_ancestor[np.ix_(nodes, nodes)], np.inf, 0)
    cached += np.subtract.outer(columns[chosen], columns[chosen]) ** 2
    nearest, buffer = np.empty(len(X)), np.empty((8, len(X)))

    def score(column):
        for start in range(0, len(X), len(buffer)):
            rows = slice(start, start + len(buffer))
            block = buffer[: len(X) - start]
            np.subtract(column[rows, None], column, out=block)
            block *= block
            block += cached[rows]
            block.min(axis=1, out=nearest[rows])
        return np.mean(1 - np.exp(-nearest / (2 * 0.2**2)))

    return min(seconds(lambda c=c: score(c), 1e-9) for c in columns[:n_trials])


def batch(name, X, y, hierarchy):
    """Our whole fit, against NumPy's forward steps alone."""
    trial = None
    for sigma in SIGMAS:
        selector = FuzzyRoughSelector(
            hierarchy=hierarchy, sigma=sigma, max_features=None
        )
        ours = seconds(lambda selector=selector: selector.fit(X, y))
        trial = trial or numpy_trial(X, y, hierarchy, selector.selected_[0])
        n_steps = selector.steps_["added"].sum()
        theirs = trial * (X.shape[1] - np.arange(n_steps)).sum()
        row = {"steps": n_steps, "NumPy s": theirs, "ours s": ours}
        yield {"set": name, "sigma": str(sigma)} | row | {"ratio": theirs / ours}


def last_tenth(name, X, y, hierarchy, n_orders=3):
    """The last tenth of shuffled cases, against fitting on all of them."""
    cut = len(X) * 9 // 10
    for sigma in SIGMAS:
        selector = FuzzyRoughSelector(hierarchy=hierarchy, sigma=sigma)
        refit = seconds(lambda selector=selector: selector.fit(X, y))
        for seed in range(n_orders):
            old, new = np.split(np.random.default_rng(seed).permutation(len(X)), [cut])
            start = clone(selector).partial_fit(X[old], y[old])

            def take(prune, start=start, rest=(X[new], y[new])):
                return copy(start).partial_fit(*rest, prune=prune)

            after = take(True)
            times = [seconds(lambda p=p: take(p), 0.3) for p in (True, False)]
            varied = np.ptp(X[old], axis=0) > 0
            yield {
                "set": name,
                "sigma": str(sigma),
                "rescaled": (after.scale_ != start.scale_)[varied].any(),
                "changes": len(after.steps_) - len(start.steps_),
                "refit s": refit,
                "update s": times[0],
                "ratio": refit / times[0],
                "ratio, prune=False": refit / times[1],
            }


def at_scale(shape, sigma):
    """Run in a new process, so that the peak memory is this fit's."""
    X, y = make_classification(*shape, n_informative=30, n_classes=10, random_state=0)
    FuzzyRoughSelector().fit(X[:99, :20], y[:99])  # load the kernels
    selector, time = timed(FuzzyRoughSelector(sigma=sigma).fit, X, y)
    return {
        "shape": shape,
        "sigma": str(sigma),
        "features": len(selector.selected_),
        "seconds": time,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def main():
    arguments = parser(__doc__)
    parts = ["scale", "batch", "last_tenth"]
    arguments.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments.add_argument("--sets", nargs="+", choices=TABLES, default=TABLES)
    options = arguments.parse_args()
    if "scale" in options.parts:  # first, as a child inherits its parent's peak
        with ProcessPoolExecutor(
            1, get_context("spawn"), max_tasks_per_child=1
        ) as pool:
            jobs = [pool.submit(at_scale, x, sigma) for x in SHAPES for sigma in SIGMAS]
            show("Whole process", pd.DataFrame(job.result() for job in jobs), 1)
    for part in batch, last_tenth:
        if part.__name__ in options.parts:
            rows = []
            for name in options.sets:
                X, y, _, _, hierarchy = load_table(name, options.data_dir)
                FuzzyRoughSelector().fit(X[::20], y[::20])
                rows += part(name, X, y, hierarchy)
            show(part.__doc__, pd.DataFrame(rows))


if __name__ == "__main__":
    main()
