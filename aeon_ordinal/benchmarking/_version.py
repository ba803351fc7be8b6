"""Fingerprints of an estimator's settings and of the code that it runs."""

import platform
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType

import joblib
from joblib.hashing import NumpyHasher

from aeon_ordinal._compile import source_hash

_NUMERICS = ("numba", "numpy", "scipy", "sklearn")
_OUR_LIBRARIES = {"aeon", "pandas", "skordinal", "torch"}
_INSTALLED = {"site-packages", "dist-packages"}
_SOURCE = "[!.]*.py"  # an editor's lock files are not code
_BOOKKEEPING = {
    "_abc_impl",
    "__dict__",
    "__firstlineno__",
    "__slotnames__",
    "__weakref__",
}


def settings_hash(obj: object) -> str:
    """Hash an object, with the code of any lambda or script-defined class in it."""
    return _Hasher().hash(obj)


def code_versions(obj: object) -> dict[str, str]:
    """Give the version of each library that an object uses, and hash its other code."""
    hasher = _Hasher()
    hasher.hash(obj)
    versions = {"python": platform.python_version()}
    sources: dict[str, object] = {}
    pending, seen = hasher.modules | set(_NUMERICS), set()
    while pending:
        seen.add(module := pending.pop())
        top = module.partition(".")[0]
        if top == "aeon_ordinal":
            sources[top] = source_hash()
            pending |= _OUR_LIBRARIES - seen
        elif files := _users_files(top):
            sources[top] = [file.read_bytes() for file in files]
            pending |= {top, *_imported_by(module)} - seen
        else:
            for name in _distributions().get(top, []):
                versions[name] = metadata.version(name)
    if sources:
        versions["source"] = joblib.hash(sources)
    return versions


class _Hasher(NumpyHasher):
    """joblib's hasher, noting modules and reading code that cannot be imported."""

    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self._read: set[object] = set()

    def save(self, obj: object) -> None:
        super().save(self._stand_in(obj))

    def memoize(self, obj: object) -> None:
        # Whether two equal tuples are one object depends on the process.
        if not isinstance(obj, tuple):
            super().memoize(obj)

    def _stand_in(self, obj: object) -> object:
        if isinstance(obj, ModuleType):
            self.modules.add(obj.__name__)
            return obj.__name__
        if isinstance(obj, CodeType):
            return obj.co_code, obj.co_consts, obj.co_names
        if isinstance(obj, property):
            return obj.fget, obj.fset
        if isinstance(obj, frozenset):
            return set(obj)
        if isinstance(obj, MappingProxyType):
            return dict(obj)
        if isinstance(obj, type | FunctionType):
            return self._definition(obj)
        if hasattr(obj, "__wrapped__"):  # such as a static method or a numba kernel
            return ["wrapped", obj.__wrapped__]
        return obj

    def _definition(self, obj: type | FunctionType) -> object:
        name = f"{obj.__module__}.{obj.__qualname__}"
        if hasattr(obj, "get_class_tags"):
            needs = obj.get_class_tags().get("python_dependencies") or []
            self.modules.update([needs] if isinstance(needs, str) else needs)
        if obj.__module__ != "__main__" and "<" not in name:
            lineage = obj.__mro__ if isinstance(obj, type) else [obj]
            self.modules.update(part.__module__ or "builtins" for part in lineage)
            return name
        if obj in self._read:
            return name
        self._read.add(obj)
        if isinstance(obj, type):
            body = {k: v for k, v in vars(obj).items() if k not in _BOOKKEEPING}
            return name, obj.__bases__, body
        used = _names(obj.__code__) & obj.__globals__.keys()
        return (
            obj.__code__,
            (obj.__defaults__, obj.__kwdefaults__),
            [cell.cell_contents for cell in obj.__closure__ or ()],
            {key: obj.__globals__[key] for key in used},
        )


def _names(code: CodeType) -> set[str]:
    inner = (_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


def _users_files(top: str) -> list[Path]:
    """The source of a user's package, or of a lone module and those beside it."""
    if top in sys.stdlib_module_names or top == "__main__":
        return []
    spec = find_spec(top)
    if spec is None or not _INSTALLED.isdisjoint(Path(spec.origin or "").parts):
        return []
    if folders := spec.submodule_search_locations:
        files = {file for folder in folders for file in Path(folder).rglob(_SOURCE)}
    elif spec.origin and spec.has_location:
        # A new metric in the script that runs the comparison must need no new fit.
        script = Path(getattr(sys.modules["__main__"], "__file__", "")).resolve()
        beside = Path(spec.origin).resolve().parent.glob(_SOURCE)
        files = set(beside) - {script} | {Path(spec.origin).resolve()}
    else:
        return []
    return sorted(file for file in files if _INSTALLED.isdisjoint(file.parts))


def _imported_by(module: str) -> Iterator[str]:
    """Yield the modules that a module's global names come from."""
    for value in getattr(sys.modules.get(module), "__dict__", {}).values():
        if isinstance(value, type | FunctionType):
            yield value.__module__ or "builtins"
        elif isinstance(value, ModuleType):
            # A package gains its own modules as they load, which varies between runs.
            yield value.__name__.partition(".")[0]


_distributions = cache(metadata.packages_distributions)
