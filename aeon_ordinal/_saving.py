"""The format version that every saved estimator carries."""

from collections.abc import Iterable
from typing import cast

# Raise this whenever fitted state changes, and convert the old in _migration.py.
FORMAT_VERSION = 2


class CarriesFormat:
    """Stamps saved state with its format, and refuses state from a later release."""

    def __getstate__(self) -> dict[str, object]:
        state: dict[str, object] = vars(self) | {"_format_version": FORMAT_VERSION}
        # skops cannot save pandas objects, as in order=y.cat.categories.
        order = state.get("order")
        if isinstance(order, Iterable) and type(order).__module__.startswith("pandas"):
            state["order"] = list(order)
        return state

    def __setstate__(self, state: dict[str, object]) -> None:
        state = dict(state)
        if (version := cast(int, state.pop("_format_version"))) > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {version}, by a newer "
                f"release of aeon-ordinal. This release reads formats up to "
                f"{FORMAT_VERSION}: upgrade it to load the model."
            )
        if version < FORMAT_VERSION:
            # Imported here, as it builds the estimators that inherit from this class.
            from aeon_ordinal._migration import upgrade

            state = upgrade(type(self), state)
        vars(self).update(state)
