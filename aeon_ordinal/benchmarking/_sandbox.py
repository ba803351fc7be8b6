"""A long-lived, single-threaded process that is safe to kill.

It is a plain subprocess because Dask's workers are daemons, which ``multiprocessing``
and loky do not allow to have children.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from time import monotonic
from typing import Any

from joblib import wrap_non_picklable_objects

from aeon_ordinal._extras import import_extra

_THREAD_LIMITS = ("MKL", "NUMBA", "NUMEXPR", "OMP", "OPENBLAS")
_POLL_SECONDS = 0.01
# A killed process leaves numba's lock behind. Python frees it, but would also warn.
_FLAGS = ("-P", "-Wignore:resource_tracker:UserWarning")
# Some estimators hold numba functions, which two threads cannot pickle at once.
_PICKLING = Lock()


class Sandbox:
    """A process that runs one call at a time, under a time limit."""

    def __init__(self) -> None:
        self._psutil = import_extra("psutil", "mlflow")
        env = {f"{library}_NUM_THREADS": "1" for library in _THREAD_LIMITS}
        env |= {"VECLIB_MAXIMUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
        self._process: Any = subprocess.Popen(
            [sys.executable, *_FLAGS, "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | env,
        )
        self._monitor = self._psutil.Process(self._process.pid)

    @property
    def alive(self) -> bool:
        """Whether the process can take another call."""
        return self._process.poll() is None

    def call[R](self, work: Callable[[], R], seconds: float) -> tuple[R, int]:
        """Return the result of ``work``, and the most bytes that the process grew by.

        Raises ``TimeoutError`` after ``seconds``, and ``ChildProcessError`` if the
        work raises or the process dies.
        """
        with _PICKLING:
            request = pickle.dumps(wrap_non_picklable_objects(work, keep_wrapper=False))
        start = peak = self._memory()
        deadline = monotonic() + seconds
        with ThreadPoolExecutor(1) as thread:
            reply = thread.submit(self._exchange, request)
            try:
                while not wait([reply], _POLL_SECONDS).done:
                    peak = max(peak, self._memory())
                    if monotonic() > deadline:
                        raise TimeoutError(f"Stopped at the limit of {seconds:g} s.")
            except BaseException:
                self.kill()
                raise
        result, error = reply.result()
        if error:
            raise ChildProcessError(error)
        return result, peak - start

    def kill(self) -> None:
        """End the process, whatever it is doing."""
        self._process.kill()
        self._process.wait()
        for pipe in self._process.stdin, self._process.stdout:
            with suppress(OSError):
                pipe.close()

    def _exchange(self, request: bytes) -> tuple[Any, str]:
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except EOFError, OSError, ValueError, pickle.UnpicklingError:
            return None, f"The process died with exit code {self._process.wait()}."

    def _memory(self) -> int:
        with suppress(self._psutil.NoSuchProcess):
            return self._monitor.memory_info().rss
        return 0


def serve() -> None:
    """Answer the calls that arrive on standard input, until it closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever an estimator prints must stay out of the replies
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        try:
            reply = pickle.dumps((pickle.loads(requests.get())(), ""))
        except Exception:
            reply = pickle.dumps((None, traceback.format_exc()))
        replies.write(reply)
        replies.flush()


def _listen(requests: SimpleQueue[bytes]) -> None:
    """Queue requests, and end the process, even in mid-call, if the parent goes."""
    stream = os.fdopen(os.dup(0), "rb")
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        os._exit(0)
