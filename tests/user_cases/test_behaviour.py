import os
import signal
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from estimators import (
    NOMINAL,
    SELECTORS,
    SERIES,
    SUPERVISED,
    TABULAR,
    each,
    fit,
    flat,
    output,
)
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps, ragged

from aeon_ordinal import all_estimators  # noqa: F401  (for the child processes)
from aeon_ordinal.transformations import (
    CDCoverShapeletTransform,
    ShapeletFeatures,
    TRepTransformer,
)

X, Y = bumps(n_channels=2)
THREADED = [cls for cls in SERIES if "n_jobs" in cls().get_params()]
HERE = Path(__file__).parent


def python(code, **variables):
    paths = os.pathsep.join([str(HERE), str(HERE.parent)])
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": paths} | variables,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    errors = process.communicate(timeout=600)[1]
    assert process.returncode == 0, errors


@each(SERIES)
def test_a_case_alone_equals_the_case_in_a_batch(cls):
    model, batch = fit(cls, X, Y), ragged(np.random.default_rng(0), 9, 2, 5, 90)
    for case, expected in zip(batch, output(model, batch), strict=True):
        # In torch, rounding depends on the rows that come together.
        assert_allclose(
            flat(model, [case]), expected, 0, 1e-6 * (cls is TRepTransformer)
        )


def fit_on_ties(n_jobs):
    series, y = bumps(600, 2)
    series = series.round()
    settings = [(cls, {}) for cls in THREADED] + [
        (CDCoverShapeletTransform, {"search": "random", "quality": quality})
        for quality in ("cd_cover", "information_gain")
    ]
    return [
        flat(fit(cls, series, y, n_jobs=n_jobs, **s), series) for cls, s in settings
    ]


def test_threads_and_processes_change_nothing(tmp_path):
    saved = [
        fit(cls, X, Y, **({"order": range(4)} if cls in NOMINAL else {}))
        for cls in [*SERIES, *TABULAR]
    ]
    joblib.dump(saved, tmp_path / "models")
    process = python(f"""
from test_behaviour import *
models = joblib.load({str(tmp_path / "models")!r})
outputs = [flat(model, X) for model in models] + fit_on_ties(2)
orders = [model.order_ for model in models if type(model) in SUPERVISED]
joblib.dump(outputs + orders, {str(tmp_path / "outputs")!r})
""")
    expected = [flat(model, X) for model in saved] + fit_on_ties(1)
    expected += [np.arange(4)] * len(SUPERVISED)
    finish(process)
    for found, wanted in zip(joblib.load(tmp_path / "outputs"), expected, strict=True):
        assert_array_equal(found, wanted)


def test_kernels_stay_in_bounds(tmp_path):
    code = """
from test_behaviour import *
globals().update(all_estimators())
rng = np.random.default_rng(0)
settings = [(cls, {}) for cls in SERIES]
settings.append((CDCoverShapeletTransform, {"search": "random"}))
settings.append((ShapeletTreeClassifier, {"search": "random", "circular": True}))
for cls, params in settings:
    for longest in (4, 17, 300):
        train = ragged(rng, 69, 2, 1, longest) + ragged(rng, 1, 2, 4, 4)
        model = fit(cls, train, np.arange(70) % 3, **params)
        for length in (1, 2, 15, 16, 17, 500):
            assert np.isfinite(flat(model, ragged(rng, 2, 2, length, length))).all()
for shape in (1, 1), (17, 15), (70, 33), (300, 270):
    fit(FuzzyRoughSelector, rng.normal(size=shape), np.arange(shape[0]) % 3)
"""
    finish(python(code, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path)))


@pytest.mark.parametrize(
    "params",
    [
        "CDCoverShapeletTransform, quality='pearson', time_limit_in_minutes=600",
        "TRepTransformer, n_iterations=10**6",
        *(
            f"{cls.__name__}"
            for cls in THREADED
            # ShapeletFeatures searches a bounded sample, so its fit is never long.
            if cls not in [CDCoverShapeletTransform, ShapeletFeatures, *SELECTORS]
        ),
    ],
)
def test_a_long_fit_shows_progress_and_stops_on_ctrl_c(params):
    process = python(f"""
from test_behaviour import *
from estimators import make
globals().update(all_estimators())
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(8000, 1, 1000))
model = make({params}, verbose=True)
model.set_params(**{{k: 2 for k in model.get_params() if k == 'n_jobs'}})
model.fit(X, np.arange(8000) % 4)
""")
    shown = ""
    while "%|" not in shown and process.poll() is None:
        shown += process.stderr.read(1)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=120)[1], shown
