"""The threads that run compiled kernels."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from threadpoolctl import ThreadpoolController
from tqdm import tqdm

_LEAST_WORK = 2e7  # multiply-adds that repay handing a task to a thread
_MOST_WORK = 5e9  # a task must be short, as Ctrl-C cannot stop compiled code


def one_blas_thread() -> AbstractContextManager[object]:
    """Hold BLAS to one thread, so that n_jobs is the whole count of threads."""
    return _blas().limit(limits=1, user_api="blas")


_blas = cache(ThreadpoolController)  # finding the libraries takes milliseconds


@dataclass(frozen=True)
class Workers:
    """Runs tasks that release the GIL, on threads, with optional progress."""

    n_jobs: int = 1
    verbose: bool = False

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Sequence[Task], label: str = ""
    ) -> list[Result]:
        """Apply ``function`` to each task. Only a labelled job shows progress."""
        if self.n_jobs == 1 or len(tasks) == 1:
            return self._gather(map(function, tasks), len(tasks), label)
        pool = ThreadPoolExecutor(self.n_jobs)
        try:
            return self._gather(pool.map(function, tasks), len(tasks), label)
        finally:
            pool.shutdown(cancel_futures=True)

    def split(self, size: int, work: float) -> list[range]:
        """Cut ``range(size)``, which costs ``work`` multiply-adds, into tasks."""
        n_tasks = min(8 * (self.n_jobs - 1), work / _LEAST_WORK)
        count = min(size, int(max(1, n_tasks, work / _MOST_WORK)))
        cuts = [size * task // count for task in range(count + 1)]
        return [range(*ends) for ends in pairwise(cuts)]

    def _gather[Result](
        self, results: Iterable[Result], total: int, label: str
    ) -> list[Result]:
        if self.verbose and label:
            results = tqdm(results, label, total, leave=False)
        return list(results)
