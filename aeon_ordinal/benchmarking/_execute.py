"""Running cells, here through joblib or on a Dask cluster.

Workers only return outcomes. The caller alone records them, so a cell that Dask runs
again after losing a worker is still recorded once.
"""

import warnings
from collections.abc import Generator
from contextlib import closing
from copy import copy
from functools import partial
from threading import get_ident
from uuid import uuid4

from joblib import Parallel, delayed

from aeon_ordinal._extras import import_extra
from aeon_ordinal.benchmarking._cells import Cell, Outcome
from aeon_ordinal.benchmarking._data import Dataset
from aeon_ordinal.benchmarking._measure import measure, warm_up
from aeon_ordinal.benchmarking._sandbox import Sandbox

_COMPILE_SECONDS = 600  # what a warm-up may take beyond the time limit

# Each thread keeps one sandbox for a whole job, to reuse imports and compiled code.
_sandboxes: dict[str, dict[int, Sandbox]] = {}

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


def _run_cell(cell: Cell, data: Dataset, time_limit: float, job: str) -> Outcome:
    sandboxes = _sandboxes.setdefault(job, {})
    sandbox = sandboxes.get(get_ident())
    if sandbox is None or not sandbox.alive:
        sandbox = sandboxes[get_ident()] = Sandbox()
    try:
        sandbox.call(partial(warm_up, cell, data), time_limit + _COMPILE_SECONDS)
        outcome, growth = sandbox.call(partial(measure, cell, data), time_limit)
    except TimeoutError as error:
        return Outcome("timeout", message=str(error))
    except ChildProcessError as error:
        return Outcome("failed", message=str(error))
    outcome.costs["peak_memory_mb"] = growth / 1e6
    return outcome


def _end_job(job: str) -> None:
    for sandbox in list(_sandboxes.pop(job, {}).values()):
        sandbox.kill()
