"""The classifier with each part taken out, and with QUANT's features added."""

import common  # isort: skip

from aeon.transformations.collection.interval_based import QUANTTransformer
from sklearn.ensemble import ExtraTreesClassifier

from aeon_ordinal.benchmarking import compare_pairs, run_benchmark, summarise
from aeon_ordinal.classification import OrdinalShapeletClassifier as Ours
from aeon_ordinal.tabular import OrdinalRidgeClassifier

FEATURES = Ours().features
VARIANTS = {
    "default": Ours(),
    **{f"no {f}": Ours(features=[g for g in FEATURES if g != f]) for f in FEATURES},
    "with QUANT's features": Ours(views=[QUANTTransformer()]),
    "ordinal ridge as the head": Ours(estimator=OrdinalRidgeClassifier()),
    "extra trees as the head": Ours(estimator=ExtraTreesClassifier()),
}

if __name__ == "__main__":
    parser = common.parser(__doc__)
    parser.add_argument("--datasets", nargs="+", default=["suite"])
    parser.add_argument("--resamples", type=int, default=3)
    parser.add_argument("--n-jobs", type=int, default=1)
    cells = run_benchmark(estimators=VARIANTS, **vars(parser.parse_args()))
    common.show("Means over the data sets", summarise(cells, "mae"))
    common.show("Pairwise tests of MAE", compare_pairs(cells, "mae"))
