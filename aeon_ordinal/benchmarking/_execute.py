"""Running cells, here through joblib or on a Dask cluster.

Workers only return outcomes. The caller alone records them, so a cell that Dask runs
again after losing a worker is still recorded once.
"""

import warnings
from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from copy import copy
from functools import partial
from uuid import uuid4

from joblib import Parallel, cpu_count, delayed

from aeon_ordinal._extras import import_extra
from aeon_ordinal.benchmarking._cells import Cell, Outcome
from aeon_ordinal.benchmarking._data import Dataset
from aeon_ordinal.benchmarking._measure import measure, warm_up
from aeon_ordinal.benchmarking._sandbox import Sandbox

_COMPILE_SECONDS = 600  # what a warm-up may take beyond the time limit
_MOST_COMPILERS = 4  # each holds a copy of the libraries in memory

# A job's sandboxes, and the idle ones. Reusing them saves imports and compiled code.
_sandboxes: dict[str, tuple[list[Sandbox], list[Sandbox]]] = {}

Outcomes = Generator[tuple[Cell, Outcome]]


def run_locally(
    cells: list[Cell], datasets: dict[str, Dataset], time_limit: float, n_jobs: int
) -> Outcomes:
    """Yield each cell with its outcome as it ends, running ``n_jobs`` at a time."""
    job = uuid4().hex

    def run(cell: Cell) -> tuple[Cell, Outcome]:
        return cell, _run_cell(cell, datasets[cell.dataset], time_limit, job)

    parallel = Parallel(
        n_jobs, "threading", return_as="generator_unordered", pre_dispatch="n_jobs"
    )
    try:
        _compile(cells, datasets, time_limit, job)
        with closing(parallel(delayed(run)(cell) for cell in cells)) as outcomes:
            yield from outcomes
    finally:
        _end_job(job)


def run_on_dask(
    cells: list[Cell], datasets: dict[str, Dataset], time_limit: float, scheduler: str
) -> Outcomes:
    """Yield each cell with its outcome as it ends, on the workers of ``scheduler``."""
    distributed = import_extra("distributed", "dask")
    job = uuid4().hex
    with distributed.Client(scheduler, set_as_default=False) as client:
        submit = partial(client.submit, pure=False)
        # A task can be run again after a worker dies, whereas scattered data is lost.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            data = {n: submit(copy, datasets[n]) for n in {c.dataset for c in cells}}
        futures = {
            submit(_run_cell, cell, data[cell.dataset], time_limit, job): cell
            for cell in cells
        }
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                try:
                    outcome = future.result()
                except Exception as error:  # such as a cell that lost several workers
                    outcome = Outcome("failed", message=repr(error))
                yield futures.pop(future), outcome
        finally:
            client.cancel(list(futures))
            client.run(_end_job, job, on_error="ignore")


def _compile(
    cells: list[Cell], datasets: dict[str, Dataset], time_limit: float, job: str
) -> None:
    """Fill numba's cache for several estimators at once, before any cell is timed."""
    firsts = {cell.estimator: cell for cell in reversed(cells)}
    # numba's kernels come with aeon's estimators and ours.
    slow = [cell for cell in firsts.values() if "aeon" in cell.versions]
    n_processes = min(len(slow), cpu_count(), _MOST_COMPILERS)
    if n_processes < 2:
        return

    def warm(cell: Cell) -> None:
        # A fault is met again, and recorded, when the cell runs.
        with suppress(TimeoutError, ChildProcessError), _borrow(job) as sandbox:
            work = partial(warm_up, cell, datasets[cell.dataset])
            sandbox.call(work, time_limit + _COMPILE_SECONDS)

    Parallel(n_processes, "threading", batch_size=1)(map(delayed(warm), slow))
    _, idle = _sandboxes[job]
    while len(idle) > 1:
        idle.pop(0).kill()


def _run_cell(cell: Cell, data: Dataset, time_limit: float, job: str) -> Outcome:
    try:
        with _borrow(job) as sandbox:
            sandbox.call(partial(warm_up, cell, data), time_limit + _COMPILE_SECONDS)
            outcome, growth = sandbox.call(partial(measure, cell, data), time_limit)
    except TimeoutError as error:
        return Outcome("timeout", message=str(error))
    except ChildProcessError as error:
        return Outcome("failed", message=str(error))
    outcome.costs["peak_memory_mb"] = growth / 1e6
    return outcome


@contextmanager
def _borrow(job: str) -> Generator[Sandbox]:
    """Lend the job's most recently used sandbox, or a new one if none is idle."""
    started, idle = _sandboxes.setdefault(job, ([], []))
    sandbox = None
    with suppress(IndexError):
        sandbox = idle.pop()
    if sandbox is None or not sandbox.alive:
        started.append(sandbox := Sandbox())
    try:
        yield sandbox
    finally:
        idle.append(sandbox)


def _end_job(job: str) -> None:
    started, _ = _sandboxes.pop(job, ([], []))
    for sandbox in started:
        sandbox.kill()
