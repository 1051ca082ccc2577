"""A long call shows a bar where somebody is watching, and no other call writes anything."""

import io
import time

import pytest

import fetaflow as ff
from fetaflow import progress

INSTANT = {"FetaflowError", "History", "Model", "Fit", "component", "rank_scores", "degree_distribution"}


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def watch(monkeypatch):
    def on(stream, quiet_seconds):
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setattr(progress.sys, "stderr", stream)
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        return stream

    return on


@pytest.fixture(scope="module")
def history():
    history = ff.grow("degree", nodes=300, outer={"new": 2}, seed=0)
    ff.search(history)  # any notice of compiling comes here
    return history


def test_a_long_call_shows_one_bar_with_the_rows_that_it_has_gone_through(watch, history):
    terminal = watch(Terminal(), 0)

    @progress.shows_progress("Waiting")
    def wait():
        ff.evaluate(history, "degree")
        for _ in range(6000):
            if "rows so far" in terminal.getvalue():
                return
            time.sleep(0.01)

    wait()
    assert "Waiting, " in terminal.getvalue()
    assert "Scoring" not in terminal.getvalue()


@pytest.mark.parametrize(
    ("stream", "quiet_seconds", "asked"),
    [(Terminal, 600, None), (Terminal, 0, False), (io.StringIO, 0, None)],
)
def test_nothing_shows_for_a_short_call_or_if_turned_off_or_in_a_log(
    watch, history, stream, quiet_seconds, asked
):
    stderr = watch(stream(), quiet_seconds)
    ff.search(history, None, asked)
    assert stderr.getvalue() == ""


def test_a_bar_that_is_asked_for_shows_in_a_log_too(watch, history):
    log = watch(io.StringIO(), 600)
    ff.search(history, progress=True)
    assert "Searching" in log.getvalue()
    assert "100%" in log.getvalue()


def test_every_function_that_can_take_long_has_a_bar():
    watched = progress.shows_progress("")(lambda: None).__code__
    assert [name for name in set(ff.__all__) - INSTANT if getattr(ff, name).__code__ is not watched] == []
