"""The classifier on the suite with each part taken out, and with QUANT added."""

import common  # isort: skip

from aeon.transformations.collection.interval_based import QUANTTransformer
from sklearn.ensemble import ExtraTreesClassifier

from aeon_ordinal.benchmarking import compare_pairs, run_benchmark, summarise
from aeon_ordinal.classification import OrdinalShapeletClassifier as Ours
from aeon_ordinal.tabular import OrdinalRidgeClassifier

VARIANTS = {
    "default": Ours(),
    "with QUANT's features": Ours(views=[QUANTTransformer()]),
    "no CD-Cover shapelets": Ours(features=("dilated", "spans")),
    "no dilated shapelets": Ours(features=("cd_cover", "spans")),
    "no spans": Ours(features=("cd_cover", "dilated")),
    "CD-Cover shapelets alone": Ours(features=("cd_cover",)),
    "ordinal ridge as the head": Ours(estimator=OrdinalRidgeClassifier()),
    "extra trees as the head": Ours(estimator=ExtraTreesClassifier()),
    "likeliest grade, not median": Ours(cost="zero_one"),
}

if __name__ == "__main__":
    parser = common.parser(__doc__)
    parser.add_argument("--resamples", type=int, default=5)
    parser.add_argument("--n-jobs", type=int, default=1)
    cells = run_benchmark("suite", VARIANTS, **vars(parser.parse_args()))
    common.show("The archives' splits", summarise(cells[cells["resample"] == 0], "mae"))
    common.show("All resamples", summarise(cells, "mae"))
    common.show("Pairwise tests of MAE", compare_pairs(cells, "mae"))
