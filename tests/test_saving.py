"""Saved models load in later releases, in other processes and behind HTTP."""

import json
import pickle
from contextlib import chdir
from pathlib import Path
from urllib.request import Request, urlopen

import joblib
import numpy as np
import pandas as pd
import pytest
from aeon.pipeline import make_pipeline
from aeon.transformations.collection.interval_based import QUANTTransformer
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps
from saved_models.make import CLASSES, FOLDER, fitted, outputs
from saved_models.pin import answers
from servers import free_port, serving
from sklearn import pipeline
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from aeon_ordinal import _saving, sktime
from aeon_ordinal._extras import import_mlflow
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import with_metadata
from aeon_ordinal.metrics import get_scorer
from aeon_ordinal.mlflow import log_model
from aeon_ordinal.tabular import OrdinalRidgeClassifier
from aeon_ordinal.transformations import SAX, CDCoverShapeletTransform

GRADES = ["none", "mild", "moderate", "severe"]
X, RANKS = bumps(n_channels=2)
Y = pd.Series(pd.Categorical.from_codes(RANKS, GRADES, ordered=True))
SAVED = sorted(FOLDER.parent.glob("format_*/*.joblib"))
PINNED = sorted(FOLDER.parent.glob("format_*/pinned/*.joblib"))


# Format 1 did not learn these, and a method that needs one says to fit again.
OPTIONAL = ("_envelope", "_imputer")


def assert_same(found, wanted, tolerance=0):
    assert found.keys() == wanted.keys()
    for method, values in wanted.items():
        if values.dtype.kind == "f":
            assert_allclose(found[method], values, rtol=tolerance, atol=tolerance)
        else:
            assert_array_equal(found[method], values)


def outline(state):
    """The names in a fitted state, however deep."""
    if type(state).__module__.startswith("aeon_ordinal"):
        return outline(vars(state))
    if isinstance(state, dict) and "learners" in state:  # chance decides which stay
        for learner in state["learners"]:
            assert set(vars(learner)) == set(type(learner).__dataclass_fields__)
        state = state | {"learners": None}
    if isinstance(state, dict):
        return {key: key in OPTIONAL or outline(value) for key, value in state.items()}
    return outline(state[0]) if isinstance(state, list) and state else None


def test_each_estimator_has_a_saved_model():
    assert {path.stem for path in FOLDER.glob("*.joblib")} == set(CLASSES)


@pytest.mark.parametrize(
    "path", SAVED, ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_saved_model_loads_whole_and_predicts_as_before(path):
    model, new, before = joblib.load(path)
    assert_same(outputs(model, new), before, 2e-3)  # processors round differently
    today = fitted(path.stem)[0]
    if path.match("format_1/Hierarchical*"):  # it had a local model at each parent
        today.set_params(
            estimator=LogisticRegression(), features=["dilated"], order=None
        )
        today.fit(new, np.resize(model.classes_, len(new)))
    assert outline(model) == outline(today)


@pytest.mark.parametrize(
    "path", PINNED, ids=lambda path: f"{path.parents[1].name}-{path.stem}"
)
def test_a_pinned_model_gives_the_answers_and_reasons_that_it_gave(path):
    model, new, before = joblib.load(path)
    assert_same(answers(model, new), before, 2e-3)


@pytest.mark.parametrize("name", CLASSES)
def test_a_newer_format_is_refused(name, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(_saving, "FORMAT_VERSION", _saving.FORMAT_VERSION + 1)
        saved = pickle.dumps(CLASSES[name]())
    with pytest.raises(ValueError, match=f"{name} was saved in format .* upgrade"):
        pickle.loads(saved)


@pytest.fixture(scope="module")
def mlflow(tmp_path_factory):
    mlflow, folder = import_mlflow(), tmp_path_factory.mktemp("models")
    mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
    with chdir(folder):  # artifacts go beside the store
        yield mlflow
    mlflow.set_tracking_uri(None)


@pytest.mark.parametrize("name", CLASSES)
def test_each_estimator_survives_skops(mlflow, name):
    model, new = fitted(name)
    logged = log_model(model)
    assert logged.flavors["sklearn"]["serialization_format"] == "skops"
    wanted = outputs(model, new)
    assert_same(outputs(mlflow.sklearn.load_model(logged.model_uri), new), wanted)
    if "predict" in wanted:
        served = mlflow.pyfunc.load_model(logged.model_uri)
        assert_array_equal(served.predict(new), wanted["predict"])
    pins = Path(logged.artifact_path, "requirements.txt").read_text()
    assert "aeon==" in pins and ("torch==" in pins) == ("TRep" in name)


def test_pipelines_and_searches_are_logged_too(mlflow):
    steps = CDCoverShapeletTransform(order=GRADES), OrdinalRidgeClassifier(GRADES)
    table = pd.DataFrame(X[:, 0]).add_prefix("f")
    grid = {"cost": ["absolute"]}
    for model, data in (
        (make_pipeline(*steps), X),
        (GridSearchCV(steps[1], grid, scoring=get_scorer("accuracy"), cv=2), table),
    ):
        logged = log_model(model.fit(data, Y), pyfunc_predict_fn="predict_proba")
        served = mlflow.pyfunc.load_model(logged.model_uri)
        assert_allclose(served.predict(data), model.predict_proba(data))


def quick(**params):
    return OrdinalShapeletClassifier(features=["spans"], random_state=0, **params)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (quick(order=Y.cat.categories, class_weight={"mild": 2}), X),
        (quick(cost=pd.DataFrame(1 - np.eye(4), GRADES, GRADES)), X),
        (pipeline.make_pipeline(FunctionTransformer(lambda X: -X), quick()), X),
        (quick(views=[SAX(4)], estimator=LogisticRegression()), X),
        (sktime.ShapeletTreeClassifier(order=pd.Series(GRADES).unique()), X),
        (pipeline.make_pipeline(FunctionTransformer(np.abs), quick()), X),
        (pipeline.make_pipeline("passthrough", OrdinalRidgeClassifier()), X[:, 0]),
    ],
)
def test_any_settings_and_wrapping_are_served(mlflow, model, data):
    logged = log_model(model.fit(data, Y), extra_pip_requirements=["psutil"])
    served = mlflow.pyfunc.load_model(logged.model_uri)
    assert served.predict(data).tolist() == model.predict(data).tolist()
    pins = Path(logged.artifact_path, "requirements.txt").read_text()
    assert "psutil" in pins and "aeon==" in pins


def test_intervals_are_served_only_as_probabilities(mlflow):
    y = pd.qcut(pd.Series(RANKS + np.linspace(0, 0.5, len(X))), 3)
    model = quick(order=y.cat.categories).fit(X, y)
    with pytest.raises(ValueError, match=r"intervals .* labels="):
        log_model(model)
    uri = log_model(model, pyfunc_predict_fn="predict_proba").model_uri
    assert_array_equal(mlflow.pyfunc.load_model(uri).predict(X), model.predict_proba(X))
    assert_array_equal(mlflow.sklearn.load_model(uri).predict(X), model.predict(X))


def test_what_cannot_be_logged_is_named(mlflow):
    steps = sktime.SAX(4) * sktime.ShapeletTreeClassifier()
    with pytest.raises(TypeError, match="sktime's pipelines"):
        log_model(steps.fit(X, RANKS))


def test_a_view_that_holds_tensors_gets_another_format(mlflow):
    model = OrdinalShapeletClassifier(features=(), views=[QUANTTransformer()]).fit(X, Y)
    logged = log_model(model)
    assert logged.flavors["sklearn"]["serialization_format"] == "cloudpickle"
    served = mlflow.pyfunc.load_model(logged.model_uri)
    assert_array_equal(served.predict(X), model.predict(X))
    assert "torch==" in Path(logged.artifact_path, "requirements.txt").read_text()


def test_a_logged_model_takes_all_that_the_model_takes(mlflow):
    whole = (10 * X[:, :1]).round()
    wide = pd.DataFrame(whole[:, 0]).astype(int)
    forms = whole.astype("f4"), whole.astype(int), whole[:, 0], wide, list(whole)
    for model, data in (quick(), whole), (OrdinalRidgeClassifier(), whole[:, 0]):
        served = mlflow.pyfunc.load_model(log_model(model.fit(data, Y)).model_uri)
        for form in forms if data is whole else (data.astype("f4"), wide):
            assert_array_equal(served.predict(form), model.predict(data))


def test_a_table_may_have_integer_and_text_columns(mlflow):
    table = pd.DataFrame({"count": RANKS, "site": np.resize(["a", "b"], len(X))})
    encode = make_column_transformer(
        (OneHotEncoder(), ["site"]), remainder="passthrough"
    )
    model = pipeline.make_pipeline(encode, OrdinalRidgeClassifier()).fit(table, RANKS)
    served = mlflow.pyfunc.load_model(log_model(model).model_uri)
    for form in table, table[["site", "count"]], table.to_numpy():
        assert_array_equal(served.predict(form), model.predict(table))


def test_the_users_code_and_requirements_join_ours(mlflow, tmp_path):
    model = OrdinalRidgeClassifier().fit(X[:, 0], Y)
    (code := tmp_path / "mine.py").touch()
    (needs := tmp_path / "my needs.txt").write_text("psutil\n")
    logged = log_model(model, code_paths=[code], extra_pip_requirements=str(needs))
    folder = Path(logged.artifact_path)
    assert {path.name for path in folder.glob("code/*")} == {"aeon_ordinal", "mine.py"}
    pins = (folder / "requirements.txt").read_text()
    assert "psutil" in pins and "aeon==" in pins
    logged = log_model(model, conda_env={"dependencies": [{"pip": ["psutil"]}]})
    assert "psutil" in Path(logged.artifact_path, "conda.yaml").read_text()


def test_a_server_takes_any_length_and_channels_by_name(mlflow):
    def ask(inputs):
        request = Request(
            f"http://127.0.0.1:{port}/invocations",
            json.dumps({"inputs": inputs}).encode(),
            {"Content-Type": "application/json"},
        )
        with urlopen(request) as reply:
            return json.load(reply)["predictions"]

    named, port = with_metadata(X, channels=["flow", "heat"]), free_port()
    model = OrdinalShapeletClassifier(random_state=0).fit(named, Y)
    logged, wanted = log_model(model), model.predict(named).tolist()
    loaded = mlflow.pyfunc.load_model(logged.model_uri)
    assert loaded.predict(named[:, ::-1]).tolist() == wanted
    command = ["mlflow", "models", "serve", "-m", logged.artifact_path]
    command += ["--env-manager", "local", "--host", "127.0.0.1", "--port", port]
    padded = np.where(np.arange(40) < np.arange(9, 41)[:, None, None], X, np.nan)
    with serving(command, port):
        for cases in X, X[:1, :, :25], np.tile(X, 2), padded:
            inputs = np.where(np.isnan(cases), None, cases).tolist()
            assert ask(inputs) == model.predict(cases).tolist()
        assert ask(X.astype(int).tolist()) == model.predict(X.astype(int)).tolist()
        assert ask({"heat": X[:, 1].tolist(), "flow": X[:, 0].tolist()}) == wanted
