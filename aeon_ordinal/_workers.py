"""The threads that run compiled kernels."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from threading import Event, current_thread

from threadpoolctl import ThreadpoolController
from tqdm import tqdm

_LEAST_WORK = 2e7  # multiply-adds that repay handing a task to a thread
_MOST_WORK = 5e9  # a task must be short, as Ctrl-C cannot stop compiled code
_NAME = "aeon-ordinal"  # of the threads
# One for each map around the current task. An error or Ctrl-C in any of them stops it.
_STOPS = ContextVar[tuple[Event, ...]]("stops", default=())


def one_blas_thread() -> AbstractContextManager[object]:
    """Hold BLAS to one thread, so that n_jobs is the whole count of threads."""
    return _blas().limit(limits=1, user_api="blas")


_blas = cache(ThreadpoolController)  # finding the libraries takes milliseconds
_pool = cache(ThreadPoolExecutor)  # a new thread is slow to get a core of its own
if hasattr(os, "register_at_fork"):  # a forked process has none of the threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


@dataclass(frozen=True)
class Workers:
    """Runs tasks that release the GIL, on threads, with optional progress."""

    n_jobs: int = 1
    verbose: bool = False

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Sequence[Task], label: str = ""
    ) -> list[Result]:
        """Apply ``function`` to each task. Only a labelled job shows progress."""
        # Ctrl-C can leave tqdm's lock held, so the pool's threads never draw a bar.
        is_shown = (
            self.verbose and label and not current_thread().name.startswith(_NAME)
        )
        with closing(self.imap(function, tasks, len(tasks))) as results:
            if is_shown:
                return list(tqdm(results, label, len(tasks), leave=False))
            return list(results)

    def imap[Task, Result](
        self, function: Callable[[Task], Result], tasks: Iterable[Task], ahead: int
    ) -> Generator[Result]:
        """Yield the results in order, with at most ``ahead`` tasks taken but not given.

        The caller is one of the threads, and does the tasks that no other has begun.
        So a task can map others, with no deadlock and no more than ``n_jobs`` threads.
        Closing the generator stops the tasks.
        """
        if self.n_jobs == 1 or ahead == 1:
            yield from map(function, tasks)
            return
        stops = *_STOPS.get(), Event()

        def run(task: Task) -> Result:
            if any(stop.is_set() for stop in stops):
                raise CancelledError
            with _STOPS.set(stops):
                return function(task)

        futures, untried, tasks = deque[Future[Result]](), deque[Task](), iter(tasks)
        try:
            while True:
                for task in islice(tasks, ahead - len(futures)):
                    futures.append(_pool(self.n_jobs - 1, _NAME).submit(run, task))
                    untried.append(task)
                if not futures:
                    return
                while untried and not futures[0].done():
                    place, task = -len(untried), untried.popleft()
                    if futures[place].cancel():
                        futures[place] = Future()
                        futures[place].set_result(run(task))
                yield futures.popleft().result()
                if len(untried) > len(futures):
                    untried.popleft()
        except KeyboardInterrupt:
            # If it came while a thread was starting, only this lets that thread end.
            pool = _pool(self.n_jobs - 1, _NAME)
            _pool.cache_clear()
            pool.shutdown(wait=False)
            raise
        finally:
            stops[-1].set()
            wait([future for future in futures if not future.cancel()])

    def split(self, size: int, work: float) -> list[range]:
        """Cut ``range(size)``, which costs ``work`` multiply-adds, into tasks."""
        n_tasks = min(8 * (self.n_jobs - 1), work / _LEAST_WORK)
        count = min(size, int(max(1, n_tasks, work / _MOST_WORK)))
        cuts = [size * task // count for task in range(count + 1)]
        return [range(*ends) for ends in pairwise(cuts)]
