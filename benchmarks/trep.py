"""T-Rep for classifying: accuracy, missing data and an ablation."""

import common  # isort: skip

from copy import copy
from functools import cache

import numpy as np
import pandas as pd
import torch
from aeon.datasets import load_classification
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.transformations import TRepTransformer

SHORT = ["RacketSports", "JapaneseVowels", "NATOPS"]
SETS = [*SHORT, "BasicMotions", "Epilepsy", "Handwriting"]
TASKS = ["instance", "temporal", "divergence", "prediction"]
RUN_SHARE = 0.125  # of a series' length, in each run of missing steps


@cache
def load(name, split, data_dir):
    bundled = name in ("BasicMotions", "JapaneseVowels")
    folder = None if bundled else data_dir
    return load_classification(name, split, folder, load_equal_length=False)


@cache
def trained(name, data_dir, seed, **settings):
    X = load(name, "train", data_dir)[0]
    return TRepTransformer(random_state=seed, **settings).fit(X)


def svm(y):
    """The paper's: RBF, with C tuned unless there are too few cases."""
    if len(y) < 50 or len(y) < 5 * len(set(y)):
        return SVC()
    return GridSearchCV(SVC(), {"C": np.logspace(-4, 4, 9)})


def scorer(encoder, X, y):
    """Fit the SVM, and return a function that gives its accuracy on other cases."""
    model = svm(y).fit(encoder.transform(X), y)
    return lambda X, y: model.score(encoder.transform(X), y)


def with_gaps(X, share, in_runs, rng):
    """Blank this share of each case's steps, in all its channels."""
    cases = []
    for case in X:
        length = case.shape[1]
        size = max(1, round(RUN_SHARE * length)) if in_runs else 1
        blocks = rng.permutation(-(-length // size))[np.arange(length) // size]
        lost = np.argsort(blocks, kind="stable")[: round(share * length)]
        cases.append(np.where(np.isin(np.arange(length), lost), np.nan, case))
    return cases


def gapped(X, seed, options):
    for how in "singly", "in runs":
        rng = np.random.default_rng(seed)
        yield how, with_gaps(X, options.missing, how == "in runs", rng)


def classification(name, train, test, seed, options):
    """Test accuracy of the SVM, with and without training."""
    return {
        label: scorer(trained(name, options.data_dir, seed, **settings), *train)(*test)
        for label, settings in [("trained", {}), ("untrained", {"n_iterations": 0})]
    }


def missing(name, train, test, seed, options):
    """Test accuracy with gaps in the test split, by default and if all are bridged."""
    encoder = copy(trained(name, options.data_dir, seed))
    score, default = scorer(encoder, *train), encoder.max_bridge
    scores = {"complete": score(*test)}
    for how, X in gapped(test[0], seed, options):
        for label, max_bridge in ("", default), (", bridged", None):
            encoder.set_params(max_bridge=max_bridge)
            scores[how + label] = score(X, test[1])
    return scores


def missing_both(name, train, test, seed, options):
    """Test accuracy with gaps in both splits. The encoder is trained on the gaps."""
    scores, tests = {}, dict(gapped(test[0], seed, options))
    for how, X in gapped(train[0], seed + 1000, options):
        encoder = TRepTransformer(random_state=seed).fit(X)
        scores[how] = scorer(encoder, X, train[1])(tests[how], test[1])
    return scores


def ablation(name, train, test, seed, options):
    """Test accuracy with one part of the method changed."""
    variants = {"default": {}, "frozen heads": {"heads": "frozen"}}
    variants["no masked runs"] = {"mask_runs": False}
    variants["window pooling"] = {"pooling": "windows"}
    for task in TASKS:
        variants[f"no {task}"] = {"task_weights": tuple(t != task for t in TASKS)}
    for embedding in "cosine", "small", "big", None:
        variants[f"{embedding} embedding"] = {"time_embedding": embedding}
    return {
        label: scorer(trained(name, options.data_dir, seed, **settings), *train)(*test)
        for label, settings in variants.items()
    }


def main():
    parts = {p.__name__: p for p in (classification, missing, missing_both, ablation)}
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--datasets", nargs="+", help="six; the ablation takes three")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--missing", type=float, default=0.25, help="share of steps")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for part in options.parts:
        columns = {}
        for name in options.datasets or (SHORT if part == "ablation" else SETS):
            splits = [load(name, s, options.data_dir) for s in ("train", "test")]
            runs = [parts[part](name, *splits, s, options) for s in options.seeds]
            columns[name] = pd.DataFrame(runs).mean()
        table = pd.DataFrame(columns).rename_axis("variant")
        table["mean"] = table.mean(axis=1)
        common.show(f"{part}: {parts[part].__doc__}", table)
        log_table(table, f"T-Rep {part}")


if __name__ == "__main__":
    main()
