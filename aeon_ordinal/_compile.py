"""Compiled kernels, and their cache on disk.

By default numba writes into the installed package, where its files outlive an
uninstall, and it misses a change to anything that a kernel uses from another file. So
each version of the source gets a folder of its own, in the user's cache.
"""

import os
import shutil
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile

from numba import config, njit
from numba.extending import register_jitable
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
_SETTINGS = vars(config)  # numba adds them at run time, unseen by type checkers
# Without fastmath sums keep their order, so threads change no result.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function on its first call, to run without the GIL."""
    folder, chosen = _cache_folder(), _SETTINGS["CACHE_DIR"]
    _SETTINGS["CACHE_DIR"] = folder  # numba reads it once for each function
    try:
        return njit(function, cache=bool(folder), **_OPTIONS)  # type: ignore[call-overload]
    finally:
        _SETTINGS["CACHE_DIR"] = chosen


def inner[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that only kernels call, which saves compiling its wrapper."""
    return register_jitable(**_OPTIONS)(function)


@cache
def source_hash() -> str:
    """Hash all of this package's source."""
    files = sorted(_PACKAGE.rglob("[a-z_]*.py"))  # an editor's lock files are not code
    return sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()[:16]


@cache
def _cache_folder() -> str:
    """Make this version's folder and delete the others. Give "" if that fails."""
    root = Path(_SETTINGS["CACHE_DIR"] or user_cache_path(), "aeon-ordinal")
    installation = root / sha256(os.fsencode(_PACKAGE)).hexdigest()[:16]
    folder = installation / source_hash()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    for stale in set(installation.iterdir()) - {folder}:
        shutil.rmtree(stale, ignore_errors=True)
    return str(folder)
