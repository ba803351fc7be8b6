"""The classifier's time and peak memory as the number of cases grows."""

import common  # isort: skip

import resource
from concurrent.futures import ProcessPoolExecutor
from time import perf_counter

import pandas as pd

from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import make_graded_series
from aeon_ordinal.metrics import mean_absolute_error


def measure(n_cases):
    """Fit on ``n_cases`` of 200 points, then predict as many new ones."""
    OrdinalShapeletClassifier().fit(*make_graded_series())
    X, y = make_graded_series(
        2 * n_cases, kind="shape", n_timepoints=200, random_state=0
    )
    start = perf_counter()
    model = OrdinalShapeletClassifier(random_state=0).fit(X[:n_cases], y[:n_cases])
    fitted = perf_counter()
    predicted = model.predict(X[n_cases:])
    return {
        "fit_seconds": fitted - start,
        "predict_seconds": perf_counter() - fitted,
        "process_peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "mae": mean_absolute_error(y[n_cases:], predicted, order=range(4)),
    }


if __name__ == "__main__":
    parser = common.parser(__doc__)
    parser.add_argument(
        "--cases", nargs="+", type=int, default=[500, 5000, 20_000, 50_000]
    )
    sizes = parser.parse_args().cases
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        common.show(__doc__, pd.DataFrame(list(fresh.map(measure, sizes)), sizes))
