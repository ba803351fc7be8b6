"""Fitted models in MLflow, ready to serve."""

from importlib.metadata import requires, version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from aeon.base import BaseSeriesEstimator
from packaging.requirements import Requirement
from sklearn.base import BaseEstimator
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

from aeon_ordinal._extras import import_extra, import_mlflow

if TYPE_CHECKING:
    from mlflow.models.model import ModelInfo
    from mlflow.types import Schema

__all__ = ["log_model"]

# Words in the names or parameters of the parts that need an extra.
_EXTRAS = {"torch": ("TRep", "QUANT", "Hydra"), "skordinal": ("svor", "SVOR")}


def log_model(
    model: BaseEstimator,
    name: str = "model",
    *,
    extra_pip_requirements: list[str] | None = None,
    **options: object,
) -> ModelInfo:
    """Log a fitted model in MLflow's safe format, skops. It needs the ``mlflow`` extra.

    The signature admits any number of cases and any length of series. A copy of this
    package goes with the model, and the versions of its dependencies are pinned.

    Parameters
    ----------
    model : estimator
        One of this package's, or an aeon or scikit-learn pipeline or search that
        holds one. For one of our sktime objects, its ``aeon_`` is logged.
    name : str, default="model"
        The name under which to log it.
    extra_pip_requirements : list of str, optional
        The packages that your own parts of the model need.
    **options
        For ``mlflow.sklearn.log_model``, such as ``registered_model_name``, or
        ``pyfunc_predict_fn="predict_proba"`` to serve probabilities.

    Returns
    -------
    mlflow.models.model.ModelInfo
        Its ``model_uri`` is what ``mlflow models serve -m`` takes.
    """
    mlflow = import_mlflow()
    model = getattr(model, "aeon_", model)
    _check_servable(model, options.get("pyfunc_predict_fn", "predict"))
    defaults: dict[str, object] = {
        "code_paths": [str(Path(__file__).parent)],
        "pip_requirements": [*_requirements(model), *(extra_pip_requirements or ())],
    }
    if options.setdefault("serialization_format", "skops") == "skops":
        defaults["skops_trusted_types"] = _types_in(model)
    if "signature" not in options:
        inputs = _inputs(model)
        defaults["signature"] = bool(inputs) and mlflow.models.ModelSignature(inputs)
    return mlflow.sklearn.log_model(model, name=name, **defaults | options)


def _check_servable(model: BaseEstimator, method: object) -> None:
    if not isinstance(model, BaseEstimator):
        raise TypeError(
            "log_model takes a fitted estimator of this package, aeon or scikit-learn; "
            f"got {type(model).__name__}. Save sktime's pipelines with joblib, or "
            "build them with aeon.pipeline.make_pipeline."
        )
    check_is_fitted(model)
    label = getattr(model, "classes_", [None])[0]
    if method == "predict" and isinstance(label, pd.Interval):
        raise ValueError(
            f"A server cannot reply with intervals such as {label}. Name the grades, "
            "as labels= of pandas.qcut does, or give pyfunc_predict_fn='predict_proba'."
        )


def _types_in(model: BaseEstimator) -> list[str]:
    skops = import_extra("skops.io", "mlflow")
    try:
        return skops.get_untrusted_types(data=skops.dumps(model))
    except (TypeError, RuntimeError) as error:
        raise TypeError(
            f"skops cannot save a part of this model ({error}). Give its parameters "
            "as lists, arrays, or dicts keyed by text or numbers, not pandas objects. "
            "A part that holds torch tensors, as QUANT does, needs "
            "serialization_format='cloudpickle'."
        ) from error


def _inputs(model: BaseEstimator) -> Schema | None:
    """The schema of what the model's first step takes, if that can be known."""
    types = import_mlflow().types
    if hasattr(model, "best_estimator_"):
        return _inputs(model.best_estimator_)
    if hasattr(model, "steps"):  # aeon's pipelines fit copies of their steps
        steps = (step for _, step in getattr(model, "steps_", model.steps))
        return _inputs(next(s for s in steps if s not in (None, "passthrough")))
    if isinstance(model, FunctionTransformer):  # it counts channels as features
        return None
    if hasattr(model, "feature_names_in_"):
        return types.Schema(
            [types.ColSpec("double", n) for n in model.feature_names_in_]
        )
    if hasattr(model, "n_features_in_"):
        shape: tuple[int, ...] = -1, model.n_features_in_
    else:
        # aeon's transformers that learn nothing do not note the channels.
        n_channels = getattr(model, "metadata_", {}).get("n_channels", -1)
        shape = -1, n_channels, -1
        if isinstance(model, BaseSeriesEstimator):
            shape = (-1,) if n_channels == 1 else shape[1:]
    return types.Schema([types.TensorSpec(np.dtype(float), shape)])


def _requirements(model: BaseEstimator) -> list[str]:
    declared = map(Requirement, requires("aeon-ordinal") or [])
    packages = [need.name for need in declared if not need.marker] + ["skops"]
    parts = f"{type(model)} {model.get_params()}"
    for package, marks in _EXTRAS.items():
        if any(mark in parts for mark in marks):
            packages.append(package)
    return [f"{name}=={version(name).partition('+')[0]}" for name in packages]
