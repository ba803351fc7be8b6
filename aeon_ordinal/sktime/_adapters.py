"""One adapter for classifiers and one for transformers."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, Self, TypeGuard

import numpy as np
import pandas as pd
from aeon.base import BaseCollectionEstimator
from sklearn.base import clone, is_classifier
from sktime.classification.base import BaseClassifier
from sktime.datatypes import convert_to
from sktime.transformations.base import BaseTransformer

from aeon_ordinal._frames import check_case_order
from aeon_ordinal._labelled import is_labelled, values_of
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._typing import Labels, Params, SeriesLike, Tags

_PANELS = ["df-list", "numpy3D", "pd-multiindex"]
_LABELS = ["pd_Series_Table", "numpy1D"]  # a Series keeps a Categorical's order
_SHARED_TAGS = (
    "capability:contractable",
    "capability:missing_values",
    "capability:multithreading",
    "capability:multivariate",
    "capability:unequal_length",
    "requires_y",
)
_TAKE_SERIES = (
    "distances",
    "explain",
    "predict_node_proba",
    "check",
    "predict_groups",
    "predict_interval",
    "predict_timeline",
    "words",
)
_TAKE_NO_SERIES = (
    "describe_features",
    "get_support",
    "mindist",
    "rank_shapelets",
    "reconstruct",
)
_DOCSTRING = """{summary}

For the parameters and attributes, see the aeon estimator of the same name.

Examples
--------
>>> from aeon_ordinal.datasets import make_graded_series
>>> from aeon_ordinal.sktime import {name}
>>> model = {name}.create_test_instance().fit(*make_graded_series(12, 20))
"""


class _Adapter(CarriesFormat):
    """Fits the aeon estimator ``_source``, and keeps it as ``aeon_``."""

    _source: type[BaseCollectionEstimator]
    get_params: Callable[..., Params]
    check_is_fitted: Callable[[], None]

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and "aeon_" in vars(self):
            return getattr(self.aeon_, name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")

    def _to_aeon(self) -> BaseCollectionEstimator:
        params = self.get_params(deep=False)
        return self._source(**{name: _unwrap(value) for name, value in params.items()})

    def _fit(self, X: SeriesLike, y: Labels | None = None) -> Self:
        self.aeon_ = clone(self._to_aeon()).fit(_cases(X), y)
        return self

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[Params]:
        return cls._source._get_test_params()


class _Classifier(_Adapter, BaseClassifier):
    _tags = {
        "X_inner_mtype": _PANELS,
        "y_inner_mtype": _LABELS,
        "capability:categorical_in_X": False,
        "capability:predict_proba": True,
    }

    def _check_input(
        self, X: SeriesLike, y: Labels | None = None, **kwargs: object
    ) -> object:
        check_case_order(X, y)
        return super()._check_input(_plain(X), y, **kwargs)

    def _convert_X(self, X: SeriesLike, X_mtype: str) -> SeriesLike:
        return X if is_labelled(X) else super()._convert_X(X, X_mtype)

    def _fit_predict_boilerplate(
        self, X: SeriesLike, y: Labels, cv: object, **kwargs: object
    ) -> object:
        if is_labelled(X) and cv is not None:
            raise TypeError(
                "sktime cannot split labelled series. Use the aeon estimator of the "
                "same name, or pass X.values, which has no groups."
            )
        return super()._fit_predict_boilerplate(X, y, cv, **kwargs)

    def _predict(self, X: SeriesLike) -> np.ndarray:
        return self.aeon_.predict(_cases(X))

    def _predict_proba(self, X: SeriesLike) -> np.ndarray:
        return self.aeon_.predict_proba(_cases(X))


class _Transformer(_Adapter, BaseTransformer):
    _tags = {
        "X_inner_mtype": _PANELS,
        "capability:categorical_in_X": False,
        "fit_is_empty": False,
        "scitype:instancewise": False,
    }

    def __dynamic_tags__(self) -> None:
        source = self._to_aeon()
        is_table = source.get_tag("output_data_type") == "Tabular"
        tags: Tags = {
            "scitype:transform-output": "Primitives" if is_table else "Series",
            "y_inner_mtype": _LABELS if source.get_tag("requires_y") else "None",
        }
        self.set_tags(**tags)

    def _check_X_y(
        self,
        X: SeriesLike | None = None,
        y: Labels | None = None,
        *args: object,
        **kwargs: object,
    ) -> object:
        if self.get_tag("requires_y"):
            check_case_order(X, y)
        takes_tables = self._source.get_class_tag("X_inner_type") == "numpy2D"
        if takes_tables and isinstance(X, pd.DataFrame) and not _is_panel_frame(X):
            is_numeric = all(map(pd.api.types.is_numeric_dtype, X.dtypes))
            # sktime would take an earlier step's table for one series.
            X = X.to_numpy(float)[:, None] if is_numeric else X
        checked = super()._check_X_y(_plain(X), y, *args, **kwargs)
        return (X, *checked[1:]) if is_labelled(X) else checked

    def _convert_output(self, X: SeriesLike, *args: object, **kwargs: object) -> object:
        return X if is_labelled(X) else super()._convert_output(X, *args, **kwargs)

    def _transform(self, X: SeriesLike, y: Labels | None = None) -> SeriesLike:
        out = self.aeon_.transform(_cases(X))
        ids = X.index.unique(0) if _is_panel_frame(X) else None
        if self.get_tag("scitype:transform-output") == "Primitives":
            return pd.DataFrame(np.asarray(out), ids)
        if isinstance(X, np.ndarray) or is_labelled(X):
            return out
        frames = [pd.DataFrame(case.T) for case in out]
        return (
            frames
            if isinstance(X, list)
            else pd.concat(frames, keys=ids, names=X.index.names)
        )


def adapt(source: type[BaseCollectionEstimator]) -> type:
    """Make the sktime class that stands for an aeon estimator."""
    base: type[_Classifier | _Transformer] = (
        _Classifier if is_classifier(source()) else _Transformer
    )
    parameters = signature(source.__init__)

    def __init__(self: _Adapter, *args: object, **kwargs: object) -> None:
        given = parameters.bind(self, *args, **kwargs)
        given.apply_defaults()
        vars(self).update(list(given.arguments.items())[1:])
        base.__init__(self)

    __init__.__signature__ = parameters  # type: ignore[attr-defined]
    own, known = source.get_class_tags(), base.get_class_tags()
    tags = {tag: own[tag] for tag in _SHARED_TAGS if tag in own and tag in known}
    if "random_state" in parameters.parameters:
        tags |= {"capability:random_state": True, "property:randomness": "derandomized"}
    summary = str(source.__doc__).partition("\n")[0]
    members = {
        "__doc__": _DOCSTRING.format(summary=summary, name=source.__name__),
        "__init__": __init__,
        "__module__": "aeon_ordinal.sktime",
        "_source": source,
        "_tags": tags,
    }
    for name in (*_TAKE_SERIES, *_TAKE_NO_SERIES):
        if hasattr(source, name):
            members[name] = _forward(getattr(source, name))
    return type(source.__name__, (base,), members)


def _forward[R](method: Callable[..., R]) -> Callable[..., R]:
    @wraps(method)
    def forward(self: _Adapter, *args: object, **kwargs: object) -> R:
        self.check_is_fitted()
        if method.__name__ in _TAKE_SERIES:
            X = args[0] if args else kwargs.pop("X")
            if not (isinstance(X, np.ndarray) or is_labelled(X)):
                X = _cases(convert_to(X, _PANELS, "Panel"))
            args = X, *args[1:]
        return method(self.aeon_, *args, **kwargs)

    return forward


def _unwrap(value: object) -> object:
    """Turn an adapter that is a parameter, as in ``views``, into its estimator."""
    if type(value) is list or type(value) is tuple:
        return type(value)(map(_unwrap, value))
    return value._to_aeon() if isinstance(value, _Adapter) else value


def _is_panel_frame(X: SeriesLike) -> TypeGuard[pd.DataFrame]:
    return isinstance(X, pd.DataFrame) and X.index.nlevels > 1


def _plain[T](X: T) -> T | np.ndarray:
    """sktime checks the values of labelled series; the estimator gets them whole."""
    return values_of(X) if is_labelled(X) else X


def _cases(X: SeriesLike) -> SeriesLike:
    """In sktime's frames time runs down the rows, and in aeon's along them."""
    return [frame.astype(float).T for frame in X] if isinstance(X, list) else X
