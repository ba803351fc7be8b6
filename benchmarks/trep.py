"""T-Rep for classifying: accuracy, missing data, the heads and an ablation."""

import common  # isort: skip

from functools import cache

import numpy as np
import pandas as pd
import torch
from aeon.datasets import load_classification
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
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
def trained(name, data_dir, **settings):
    X = load(name, "train", data_dir)[0]
    return TRepTransformer(random_state=0, **settings).fit(X)


def svm(y):
    """The paper's: RBF, with C tuned unless there are too few cases."""
    if len(y) < 50 or len(y) < 5 * len(set(y)):
        return SVC()
    return GridSearchCV(SVC(), {"C": np.logspace(-4, 4, 9)})


def accuracy(encoder, train, test):
    (X, y), (X_test, y_test) = train, test
    return svm(y).fit(encoder.transform(X), y).score(encoder.transform(X_test), y_test)


def held_out(encoder, X, y):
    """Cross-validate the SVM on the training split. The encoder saw no label."""
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_score(svm(y), encoder.transform(X), y, cv=folds).mean()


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


def classification(name, train, test, options):
    """Test accuracy of the SVM, by encoder and pooling."""
    scores = {}
    for label, settings in ("trained", {}), ("untrained", {"n_iterations": 0}):
        encoder = trained(name, options.data_dir, **settings)
        for pooling in "windows", "series":
            encoder.set_params(pooling=pooling)
            scores[f"{label} {pooling}"] = accuracy(encoder, train, test)
    return scores


def heads(name, train, test, options):
    """Cross-validated accuracy on the training split."""
    default = TRepTransformer().heads
    return {
        kind: held_out(
            trained(
                name, options.data_dir, **{"heads": kind} if kind != default else {}
            ),
            *train,
        )
        for kind in ("frozen", "trained")
    }


def missing(name, train, test, options):
    """Test accuracy with missing steps. For gaps in both splits, all is refitted."""
    encoder, rng = trained(name, options.data_dir), np.random.default_rng(0)
    scores = {"complete": accuracy(encoder, train, test)}
    for share in 0.25, 0.5:
        for how in "singly", "in runs":
            gapped = [
                (with_gaps(X, share, how != "singly", rng), y) for X, y in (train, test)
            ]
            label = f"{share} {how}"
            scores[f"{label} test"] = accuracy(encoder, train, gapped[1])
            scores[f"{label} both"] = accuracy(
                encoder.clone().fit(gapped[0][0]), *gapped
            )
    return scores


def ablation(name, train, test, options):
    """Test accuracy after 100 iterations, as a mean over two seeds."""
    variants = {"default": {}, "untrained": {"n_iterations": 0}}
    for task in TASKS:
        variants[f"no {task}"] = {"task_weights": [t != task for t in TASKS]}
    for embedding in "cosine", "small", "big", None:
        variants[f"{embedding} embedding"] = {"time_embedding": embedding}

    def score(seed, settings):
        encoder = TRepTransformer(n_iterations=100, random_state=seed)
        return accuracy(encoder.set_params(**settings).fit(train[0]), train, test)

    return {
        k: np.mean([score(seed, s) for seed in (0, 1)]) for k, s in variants.items()
    }


def main():
    parts = {part.__name__: part for part in (heads, classification, missing, ablation)}
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--datasets", nargs="+", help="six; the ablation takes three")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for part in options.parts:
        rows = {}
        for name in options.datasets or (SHORT if part == "ablation" else SETS):
            splits = (
                load(name, split, options.data_dir) for split in ("train", "test")
            )
            rows[name] = parts[part](name, *splits, options)
        table = pd.DataFrame(rows).rename_axis("variant")
        table["mean"] = table.mean(axis=1)
        common.show(f"{part}: {parts[part].__doc__}", table)
        log_table(table, f"T-Rep {part}")


if __name__ == "__main__":
    main()
