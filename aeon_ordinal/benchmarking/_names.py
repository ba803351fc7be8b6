"""One way to give data sets, estimators and metrics: one, a list or a dict."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any


def by_name(
    given: Any,
    what: str,
    groups: Mapping[str, Sequence[str]],
    name_of: Callable[[Any], str],
) -> dict[str, tuple[Any, bool]]:
    """Map each name to its item, and to whether it came as one of a group."""
    named: dict[str, tuple[Any, bool]] = {}
    if isinstance(given, Mapping):
        named = {str(name): (item, False) for name, item in given.items()}
        given = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        group = groups.get(entry) if isinstance(entry, str) else None
        for item in group or [entry]:
            name = name_of(item)
            first, _ = named.setdefault(name, (item, group is not None))
            if first is not item and first != item:
                raise ValueError(
                    f"Two {what}s are called {name!r}. Pass a dict to name them."
                )
    if not named:
        raise ValueError(f"Give at least one {what}.")
    return named
