"""Imports of optional packages."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str | None = None) -> ModuleType:
    """Import an optional module, or say which extra installs it."""
    extra = extra or module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error}. This feature needs the '{extra}' extra: "
            f'pip install "aeon-ordinal[{extra}]"',
            name=error.name,
        ) from error
