"""The cache of compiled kernels follows the source, and stays out of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import aeon_ordinal

KERNEL = """
from aeon_ordinal._compile import kernel
from aeon_ordinal.constant import VALUE

@kernel
def value():
    return VALUE
"""
PROGRAM = (
    "from aeon_ordinal.probe import value; print(value(), len(value.stats.cache_hits))"
)


@pytest.fixture
def package(tmp_path):
    """A copy of the package, with a kernel that uses another file's constant."""
    copy = tmp_path / "site" / "aeon_ordinal"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(aeon_ordinal.__file__).parent, copy, ignore=ignore)
    (copy / "probe.py").write_text(KERNEL)
    (copy / "constant.py").write_text("VALUE = 1")
    return copy


def run(package, cache):
    """Return the kernel's value, and 1 if it came from the cache."""
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", PROGRAM],
        cwd=package.parent,
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
    )
    return tuple(map(int, printed.split()))


def test_a_change_in_another_file_replaces_the_cache(package, tmp_path):
    cache = tmp_path / "cache"
    assert [run(package, cache), run(package, cache)] == [(1, 0), (1, 1)]
    (package / "constant.py").write_text("VALUE = 2")
    assert run(package, cache) == (2, 0)
    assert len(list(cache.rglob("*.nbi"))) == 1
    assert not list(package.rglob("__pycache__"))


def test_kernels_run_where_no_cache_can_be_written(package):
    assert run(package, package / "constant.py") == (1, 0)
    assert not list(package.rglob("__pycache__"))
