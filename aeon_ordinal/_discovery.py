"""The list of this package's estimators."""

from importlib import import_module
from inspect import getmembers, isabstract, isclass

type Kinds = str | type | list[str | type]

_MODULES = (
    "anomaly_detection",
    "classification",
    "forecasting",
    "tabular",
    "transformations",
)


def all_estimators(
    type_filter: Kinds | None = None,
    exclude_types: Kinds | None = None,
    tag_filter: dict[str, object] | None = None,
    exclude_tags: dict[str, object] | None = None,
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
    from sklearn.base import BaseEstimator

    base = BaseEstimator if include_sklearn else BaseAeonEstimator
    found = {
        cls
        for module in _MODULES
        for _, cls in getmembers(import_module(f"aeon_ordinal.{module}"), isclass)
        if issubclass(cls, base) and not isabstract(cls)
    }
    if type_filter is not None:
        found &= _of_kinds(found, type_filter, "type_filter")
    if exclude_types is not None:
        found -= _of_kinds(found, exclude_types, "exclude_types")
    if tag_filter is not None:
        found &= _with_tags(found, tag_filter, "tag_filter")
    if exclude_tags is not None:
        found -= _with_tags(found, exclude_tags, "exclude_tags")
    named = sorted((cls.__name__, cls) for cls in found)
    return named if return_names else [cls for _, cls in named]


def _of_kinds(classes: set[type], kinds: Kinds, name: str) -> set[type]:
    from aeon.utils.base import BASE_CLASS_REGISTER as known

    bases = tuple(known.get(kind, kind) for kind in _listed(kinds))
    if not set(bases) <= set(known.values()):
        raise ValueError(
            f"{name} takes aeon's base classes or their names, {list(known)}; got "
            f"{kinds!r}."
        )
    return {cls for cls in classes if issubclass(cls, bases)}


def _with_tags(classes: set[type], tags: dict[str, object], name: str) -> set[type]:
    """The classes that have each tag's value, or one in its list of values."""
    from aeon.base import BaseAeonEstimator
    from aeon.utils.tags import ESTIMATOR_TAGS

    if not isinstance(tags, dict):
        raise TypeError(f"{name} must be a dict of tags and values; got {tags!r}.")
    for tag, value in tags.items():
        if tag not in ESTIMATOR_TAGS or not _is_allowed(
            value, ESTIMATOR_TAGS[tag]["type"]
        ):
            raise ValueError(
                f"{name} has {tag!r}: {value!r}, which aeon does not know. See "
                "aeon.utils.tags.ESTIMATOR_TAGS."
            )
    tagged: dict[type, dict[str, object]] = {
        cls: cls.get_class_tags()  # type: ignore[attr-defined]
        for cls in classes
        if issubclass(cls, BaseAeonEstimator)
    }
    return {
        cls
        for cls, own in tagged.items()
        if all(set(_listed(tags[tag])) & set(_listed(own.get(tag))) for tag in tags)
    }


def _is_allowed(value: object, types: object) -> bool:
    """aeon gives a tag's types as names, as None, or as (name, choices)."""
    return any(
        all(item in kind[1] for item in _listed(value))
        if isinstance(kind, tuple)
        else kind == (None if value is None else type(value).__name__)
        for kind in _listed(types)
    )


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
