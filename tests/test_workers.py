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

    rows = workers.imap(row, iter(range(0, 70, 7)), 3)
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


def test_few_tasks_are_taken_ahead_of_the_results():
    taken = []
    tasks = (taken.append(number) or number for number in range(20))
    for number in Workers(2).imap(abs, tasks, 3):
        assert len(taken) <= number + 3
    assert len(taken) == 20


def test_an_error_stops_the_maps_inside_other_tasks():
    workers, begun, done = Workers(2), threading.Event(), []

    def step(number):
        begun.set()
        time.sleep(0.01)
        done.append(number)

    def tasks():
        yield range(1000)
        begun.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(workers.imap(lambda steps: workers.map(step, steps), tasks(), 2))
    assert len(done) < 1000
