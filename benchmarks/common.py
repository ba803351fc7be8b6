"""What the benchmark scripts share."""

import os
from argparse import ArgumentParser
from time import perf_counter

ONE_THREAD = dict.fromkeys(
    ("MKL_NUM_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"),
    "1",
)
os.environ.update(ONE_THREAD)  # this must come before NumPy is imported
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")


def parser(description):
    arguments = ArgumentParser(description=description)
    arguments.add_argument("--data-dir", help="a folder with a subfolder for each set")
    return arguments


def seconds(work, budget=2.0):
    """The least time that ``work`` takes, over the runs that fit in the budget."""
    times = []
    while sum(times) < budget:
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def timed(work, *args, **kwargs):
    """The result of one call, and its seconds."""
    start = perf_counter()
    return work(*args, **kwargs), perf_counter() - start


def show(title, table, digits=3):
    text = table.to_string(float_format=f"%.{digits}f", na_rep="-")
    print(f"\n{title}\n{text}", flush=True)
