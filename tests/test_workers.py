"""The threads that share a fit."""

import threading
import time

import pytest

from aeon_ordinal._workers import Workers


@pytest.mark.parametrize("n_jobs", [1, 2, 3])
def test_nested_maps_keep_their_order_and_their_number_of_threads(n_jobs):
    workers, threads = Workers(n_jobs), set()

    def cell(number):
        threads.add(threading.get_ident())
        time.sleep(number % 3 / 1000)
        return number

    def row(first):
        return workers.map(cell, range(first, first + 7))

    rows = workers.imap(row, iter(range(0, 70, 7)))
    assert [number for own in rows for number in own] == list(range(70))
    assert len(threads) <= n_jobs


def test_an_error_is_raised_once_no_task_is_running():
    running = set()

    def task(number):
        running.add(number)
        time.sleep(0.002)
        running.remove(number)
        return 1 / (number - 3)

    with pytest.raises(ZeroDivisionError):
        Workers(2).map(task, range(50))
    assert not running
