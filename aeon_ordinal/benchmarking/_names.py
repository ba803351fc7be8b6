"""One way to give data sets, estimators and metrics: one, a list or a dict."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

type Given[T] = str | T | Sequence[str | T] | Mapping[str, str | T]


def by_name[T](
    given: Given[T],
    what: str,
    groups: Mapping[str, Sequence[str]],
    name_of: Callable[[str | T], str],
) -> dict[str, tuple[str | T, bool]]:
    """Map each name to its item, and to whether it came as one of a group."""
    named: dict[str, tuple[str | T, bool]] = {}
    if isinstance(given, Mapping):
        named = {str(name): (item, False) for name, item in given.items()}
        given = []
    entries = given if isinstance(given, list | tuple) else [given]
    for entry in cast(Sequence[str | T], entries):
        group = groups.get(entry) if isinstance(entry, str) else None
        items: Sequence[str | T] = group if group else (entry,)
        for item in items:
            name = name_of(item)
            first, _ = named.setdefault(name, (item, group is not None))
            if first is not item and first != item:
                raise ValueError(
                    f"Two {what}s are called {name!r}. Pass a dict to name them."
                )
    if not named:
        raise ValueError(f"Give at least one {what}.")
    return named
