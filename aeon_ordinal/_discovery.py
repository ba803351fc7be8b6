"""The list of this package's estimators."""

from importlib import import_module
from inspect import getmembers, isabstract, isclass
from typing import Any

_MODULES = (
    "anomaly_detection",
    "classification",
    "forecasting",
    "tabular",
    "transformations",
)


def all_estimators(
    type_filter: Any = None,
    exclude_types: Any = None,
    tag_filter: dict[str, Any] | None = None,
    exclude_tags: dict[str, Any] | None = None,
    include_sklearn: bool = True,
    return_names: bool = True,
) -> list:
    """List this package's estimators, as aeon's ``all_estimators`` lists aeon's.

    Parameters
    ----------
    type_filter, exclude_types : str, type or list of them, optional
        The aeon base types to keep and to drop, such as ``"classifier"``.
    tag_filter, exclude_tags : dict, optional
        Keep, or drop, the estimators that have all these tag values.
    include_sklearn : bool, default=True
        Whether to list plain scikit-learn estimators too.
    return_names : bool, default=True
        Whether to return (name, class) pairs or the classes alone.

    Examples
    --------
    >>> [name for name, _ in all_estimators("classifier")]
    ['HierarchicalClassifier', 'OrdinalShapeletClassifier', 'ShapeletTreeClassifier']
    """
    from aeon.base import BaseAeonEstimator
    from aeon.utils.discovery import _filter_tags, _filter_types
    from sklearn.base import BaseEstimator

    base = BaseEstimator if include_sklearn else BaseAeonEstimator
    found = {
        (name, cls)
        for module in _MODULES
        for name, cls in getmembers(import_module(f"aeon_ordinal.{module}"), isclass)
        if issubclass(cls, base) and not isabstract(cls)
    }
    if type_filter is not None:
        found &= set(_filter_types(type_filter, found, "type_filter"))
    if exclude_types is not None:
        found -= set(_filter_types(exclude_types, found, "exclude_types"))
    if tag_filter is not None:
        found &= set(_filter_tags(tag_filter, found, "tag_filter"))
    if exclude_tags is not None:
        found -= set(_filter_tags(exclude_tags, found, "exclude_tags"))
    return sorted(found) if return_names else [cls for _, cls in sorted(found)]
