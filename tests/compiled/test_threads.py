import signal
import threading
import time

import pandas as pd
import pytest

import fetaflow as ff
from fetaflow.compiled import pace
from fetaflow.compiled.pace import Pace
from fetaflow.compiled.threads import parallel_map, thread_count


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    history = ff.grow("0.8*pfp(0.02) + 0.2*recency(30)", nodes=8000, outer={"new": 2, "inner": 1}, seed=0)
    tables = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        tables.append(ff.fit(history, "pfp + recency + triangle").parameters)
    pd.testing.assert_frame_equal(*tables, check_exact=True)


MANY_ROWS = 10**6


def test_nested_maps_keep_their_order_and_share_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    at_work, most, together = set(), [], threading.Barrier(3, timeout=60)

    def inner(pair):
        at_work.add(pair)
        most.append(len(at_work))
        if pair in [(1, 0), (1, 1), (1, 2)]:  # passes only if the inner map gets the idle cores
            together.wait()
        at_work.remove(pair)
        return pair

    def outer(one):
        while one and thread_count() < 3:
            time.sleep(0.001)
        return parallel_map(inner, [(one, other) for other in range(9 if one else 0)], MANY_ROWS)

    assert parallel_map(outer, [0, 1], MANY_ROWS) == [[], [(1, other) for other in range(9)]]
    assert max(most) == 3


def test_the_error_is_that_of_the_earliest_item_whichever_fails_first(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    later_failed = threading.Event()

    def fail(item):
        if item:
            later_failed.set()
        else:
            later_failed.wait(60)
        raise ff.FetaflowError(f"item {item}")

    with pytest.raises(ff.FetaflowError, match="item 0"):
        parallel_map(fail, [0, 1], MANY_ROWS)


def test_ctrl_c_stops_every_thread_at_its_next_span(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    started, finished = threading.Barrier(2, timeout=60), []

    def work(item):
        started.wait()
        if threading.current_thread() is threading.main_thread():
            signal.raise_signal(signal.SIGINT)
        for _ in Pace().spans(0, 10**9):
            time.sleep(0.001)
        finished.append(item)

    with pytest.raises(KeyboardInterrupt):
        parallel_map(work, [0, 1], MANY_ROWS)
    assert not finished
    assert parallel_map(abs, [-1, -2], MANY_ROWS) == [1, 2]


def test_spans_cover_the_rows_once_and_shorten_where_rows_are_slow(monkeypatch):
    clock, spans = [0.0], []
    monkeypatch.setattr(pace.time, "perf_counter", lambda: clock[0])
    for first, stop in Pace().spans(5, 200_000):
        clock[0] += 1e-3 * max(stop - max(first, 100_000), 0)
        spans.append((first, stop))
    assert [row for span in spans for row in range(*span)] == list(range(5, 200_000))
    assert max(stop - first for first, stop in spans) > 10_000
    assert max(stop - first for first, stop in spans[-9:]) <= 100
