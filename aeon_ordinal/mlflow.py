"""Fitted models in MLflow, ready to serve."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import requires, version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from packaging.requirements import Requirement
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from xarray import DataArray

from aeon_ordinal._extras import import_extra, import_mlflow
from aeon_ordinal._labelled import DIMS
from aeon_ordinal.logs import LogGrader

if TYPE_CHECKING:
    from mlflow.models.model import Model, ModelInfo
    from mlflow.models.signature import ModelSignature

__all__ = ["log_model"]

# Words in the names or parameters of the parts that need an extra.
_EXTRAS = {"torch": ("TRep", "QUANT", "Hydra"), "skordinal": ("svor", "SVOR")}

type _Requirements = Sequence[str] | str | PathLike[str]


def log_model(
    model: BaseEstimator,
    name: str = "model",
    *,
    code_paths: Sequence[str | PathLike[str]] | None = None,
    extra_pip_requirements: _Requirements | None = None,
    **options: object,
) -> ModelInfo:
    """Log a fitted model in MLflow. It needs the ``mlflow`` extra.

    A copy of this package goes with the model, and the versions of its dependencies
    are pinned. The format is skops, or cloudpickle if skops cannot hold some part.

    Parameters
    ----------
    model : estimator
        One of this package's, or an aeon or scikit-learn pipeline or search that
        holds one. For one of our sktime objects, its ``aeon_`` is logged. A
        :class:`~aeon_ordinal.logs.LogGrader` is served the raw table.
    name : str, default="model"
        The name under which to log it.
    code_paths : list of paths, optional
        Your own code, to copy beside this package.
    extra_pip_requirements : list of str or path, optional
        The packages that your own parts of the model need, or a file that lists them.
    **options
        As for ``mlflow.sklearn.log_model``, such as ``registered_model_name``, or
        ``pyfunc_predict_fn="predict_proba"`` to serve probabilities. ``conda_env`` and
        ``pip_requirements`` take the place of the pinned versions.

    Returns
    -------
    mlflow.models.model.ModelInfo
        Its ``model_uri`` is what ``mlflow models serve -m`` takes.
    """
    mlflow = import_mlflow()
    model = getattr(model, "aeon_", model)
    _check_servable(model, options.get("pyfunc_predict_fn", "predict"))
    given = {key: value for key, value in options.items() if value is not None}
    options = {"signature": _signature(model)} | _format(model) | given
    if "conda_env" in options:
        options["extra_pip_requirements"] = extra_pip_requirements
    else:
        pins = _pins(model, options["serialization_format"])
        options["pip_requirements"] = [
            *_lines(options.get("pip_requirements", pins)),
            *_lines(extra_pip_requirements or ()),
        ]
    paths = Path(__file__).parent, *(code_paths or ())
    return mlflow.models.Model.log(
        artifact_path=None,
        name=name,
        flavor=sys.modules[__name__],
        sk_model=model,
        code_paths=sorted({str(Path(path).absolute()) for path in paths}),
        **options,
    )


def save_model(path: str, mlflow_model: Model, **options: object) -> None:
    """Save in MLflow's scikit-learn flavour, served by this module. MLflow calls it."""
    import_mlflow().sklearn.save_model(path=path, mlflow_model=mlflow_model, **options)
    if served := mlflow_model.flavors.get("python_function"):
        served["loader_module"] = __name__
        mlflow_model.save(Path(path, "MLmodel"))


def _load_pyfunc(path: str) -> _Served:
    """MLflow calls this to serve a model."""
    model = import_mlflow().sklearn.load_model(path)
    return _ServedGrader(model) if isinstance(model, LogGrader) else _Served(model)


@dataclass
class _Served:
    """Turns what MLflow makes of a request into what a model takes."""

    model: BaseEstimator

    def get_raw_model(self) -> BaseEstimator:
        return self.model

    def __getattr__(self, name: str) -> object:
        if not name.startswith("predict"):
            raise AttributeError(name)
        method = getattr(self.model, name)
        return lambda data, params=None: method(self._read(data))

    def _read(self, data: object) -> object:
        if (names := getattr(self.model, "feature_names_in_", None)) is not None:
            if isinstance(data, np.ndarray):
                return pd.DataFrame(data, columns=names)
            return pd.DataFrame(data)[names]
        if isinstance(data, dict):
            values = np.stack(list(data.values()), axis=-2).astype(float)
            return DataArray(values, {"channel": list(data)}, DIMS[-values.ndim :])
        if isinstance(data, np.ndarray) and data.dtype == object:
            return np.array(np.where(pd.isna(data), np.nan, data).tolist())
        return data


class _ServedGrader(_Served):
    """Takes a raw table, and answers with rows that JSON can hold."""

    def predict(self, data: object, params: dict | None = None) -> pd.DataFrame:
        rows = self.model.predict(pd.DataFrame(data), **(params or {}))
        return rows.astype(object).where(rows.notna(), None)


def _signature(model: BaseEstimator) -> ModelSignature | bool:
    """Declare the least, since a signature refuses all but one dtype and layout.

    Only one can keep the server from reading the id 007 as 7, and let it take params.
    """
    if not isinstance(model, LogGrader):
        return False
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, ParamSchema, ParamSpec, Schema

    others = [model._time, *model.channels_, *model._static]
    columns = [ColSpec("string", str(name)) for name in model._case]
    columns += [ColSpec(AnyType(), str(name)) for name in others]
    params = [
        ParamSpec("monotone", "boolean", bool(model.monotone)),
        ParamSpec("coverage", "double", float(model.coverage)),
    ]
    return ModelSignature(Schema([*columns]), params=ParamSchema(params))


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


def _format(model: BaseEstimator) -> dict[str, object]:
    skops = import_extra("skops.io", "mlflow")
    try:
        saved = skops.dumps(model)
        types = skops.get_untrusted_types(data=saved)
        skops.loads(saved, types)
    except AttributeError, RuntimeError, TypeError:  # lambdas, tensors, pandas objects
        return {"serialization_format": "cloudpickle"}
    return {"serialization_format": "skops", "skops_trusted_types": types}


def _lines(requirements: object) -> Sequence[str]:
    is_file = isinstance(requirements, str | PathLike)
    return (
        [f"-r {requirements}"] if is_file else list(cast(Sequence[str], requirements))
    )


def _pins(model: BaseEstimator, serialization_format: object) -> list[str]:
    declared = map(Requirement, requires("aeon-ordinal") or [])
    packages = [need.name for need in declared if not need.marker]
    packages.append("skops" if serialization_format == "skops" else "cloudpickle")
    parts = f"{type(model)} {model.get_params()}"
    for package, marks in _EXTRAS.items():
        if any(mark in parts for mark in marks):
            packages.append(package)
    return [f"{name}=={version(name).partition('+')[0]}" for name in packages]
