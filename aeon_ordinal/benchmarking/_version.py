"""Fingerprints of an estimator's settings and of the code that it runs."""

import ast
import platform
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import joblib
from joblib.hashing import NumpyHasher

_NUMERICS = ("numba", "numpy", "scipy", "sklearn")
_BOOKKEEPING = {
    "_abc_impl",
    "__dict__",
    "__firstlineno__",
    "__slotnames__",
    "__weakref__",
}


def settings_hash(obj: Any) -> str:
    """Hash an object, with the code of any lambda or script-defined class in it."""
    return _Hasher().hash(obj)


def code_versions(obj: Any) -> dict[str, str]:
    """Give the version of each library that an object uses, and hash its other code.

    The other code is each module of this package, or of the user, that defines a part
    of the object, and each such module that those import in turn.
    """
    hasher = _Hasher()
    hasher.hash(obj)
    versions = {"python": platform.python_version()}
    sources = {}
    pending, seen = hasher.modules | set(_NUMERICS), set()
    while pending:
        seen.add(module := pending.pop())
        top = module.partition(".")[0]
        if _is_source(top):
            spec = find_spec(module)
            if spec and spec.origin and spec.origin.endswith(".py"):
                tree = ast.parse(Path(spec.origin).read_bytes())
                sources[module] = ast.dump(tree)
                pending |= set(_imports(tree, spec.parent)) - seen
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
        self._read: set[Any] = set()

    def save(self, obj: Any) -> None:
        super().save(self._stand_in(obj))

    def memoize(self, obj: Any) -> None:
        # Whether two equal tuples are one object depends on the process.
        if not isinstance(obj, tuple):
            super().memoize(obj)

    def _stand_in(self, obj: Any) -> Any:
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

    def _definition(self, obj: Any) -> Any:
        name = f"{obj.__module__}.{obj.__qualname__}"
        if hasattr(obj, "get_class_tags"):
            needs = obj.get_class_tags().get("python_dependencies") or []
            self.modules.update([needs] if isinstance(needs, str) else needs)
        if obj.__module__ != "__main__" and "<" not in name:
            self.modules.add(obj.__module__ or "builtins")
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


def _imports(tree: ast.AST, package: str | None) -> Iterator[str]:
    """Yield the modules that a file imports, looking through re-exports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (_home(module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "import_extra":
            yield from (str(a.value) for a in node.args if isinstance(a, ast.Constant))


def _home(module: str, name: str) -> str:
    """Return the module that defines what ``from module import name`` imports."""
    spec = find_spec(module) if _is_source(module.partition(".")[0]) else None
    if spec is None or spec.submodule_search_locations is None:
        return module
    value = getattr(import_module(module), name, None)
    if hasattr(value, "__qualname__"):
        return value.__module__
    return f"{module}.{name}" if find_spec(f"{module}.{name}") else module


def _is_source(top: str) -> bool:
    """Tell this package and the user's code from installed libraries."""
    if top in sys.stdlib_module_names or top == "__main__":
        return False
    spec = find_spec(top)
    if spec is None:
        return False
    place = spec.origin or next(iter(spec.submodule_search_locations or []), "")
    installed = {"site-packages", "dist-packages"} & set(Path(place).parts)
    return top == "aeon_ordinal" or not installed


_distributions = cache(metadata.packages_distributions)
