"""Imports point down the layers of docs/contributing.md."""

import ast
from pathlib import Path

import pytest

import aeon_ordinal

PACKAGE = Path(aeon_ordinal.__file__).parent
CORES = "learners _features _shapelets _hierarchy _fuzzy_rough _trep"
LAYERS = [
    "labels _compile _extras _frames _lanes _outliers _packed _typing _workers",
    CORES,
    "metrics datasets _labelled _layout _params _protocols _saving _series _sourced "
    "_recoding "
    "_table",
    "transformations tabular",
    "classification anomaly_detection forecasting",
    "cli benchmarking dask logs mlflow sktime visualisation __init__ _discovery "
    "_migration",
]
LEVEL = {part: level for level, layer in enumerate(LAYERS) for part in layer.split()}


def imports(path):
    """The dotted names that a file imports, in functions too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "Imports are absolute."
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    "file", sorted(str(path.relative_to(PACKAGE)) for path in PACKAGE.rglob("*.py"))
)
def test_imports_point_down(file):
    part = Path(file).parts[0].removesuffix(".py")
    assert part in LEVEL, "Give the new module a layer."
    for name in imports(PACKAGE / file):
        library, *inner = name.split(".")
        if (file, name) == ("_saving.py", "aeon_ordinal._migration.upgrade"):
            continue  # only on loading an old file, which holds any kind of estimator
        if library == "aeon_ordinal":
            source = inner[0] if inner and inner[0] in LEVEL else "__init__"
            assert LEVEL[source] <= LEVEL[part], f"{name} is of a higher layer."
        else:
            private = [word for word in inner if word[0] == "_" and word[-1] != "_"]
            assert not private, f"{name} is private to its library."
        if library == "aeon":
            assert LEVEL[part] > LAYERS.index(CORES), "Cores work on plain arrays."
