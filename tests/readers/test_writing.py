import csv

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from fetaflow import FetaflowError
from fetaflow.readers import read, write_events

AWKWARD = [
    "007",
    "7",
    "NA",
    "Smith, J.",
    'a "b"',
    " pad ",
    "#tag",
    "%",
    "two\nlines",
    "é<&>;",
    "source",
    "\t1",
]
COUNT = len(AWKWARD)
TIMES = {
    "steps": np.arange(COUNT)[::-1] % 3,
    "nanosecond epochs": 1700000000000000000 + np.arange(COUNT),
    "fractions": np.arange(COUNT) / 7,
    "whole floats": np.arange(COUNT) * 1.0,
    "dates": pd.date_range("2004-04-01", periods=COUNT, unit="us"),
    "nanoseconds": pd.date_range("2004-04-01", periods=COUNT, freq="1ns"),
    "none": np.nan,
}


def events_of(names=AWKWARD, time=1, **more):
    return pd.DataFrame({"source": names[::-1], "target": names[1:] + names[:1], "time": time, **more})


def round_trip(events, path):
    write_events(events, path)
    return read(path)


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "graphml"])
@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_events_read_back_the_same(tmp_path, suffix, time):
    events = events_of(time=time, group=np.arange(COUNT) // 2, action=["add", "remove"] * (COUNT // 2))
    if events["time"].notna().all():
        events.insert(4, "last_seen", events["time"].max())
    pd.testing.assert_frame_equal(round_trip(events, tmp_path / f"out.{suffix}"), events, check_exact=True)


@pytest.mark.parametrize("time", ["steps", "nanosecond epochs", "none"])
@pytest.mark.parametrize("names", [["007", "7", "NA"], ["a,b", "c,d", "e,f"], ["to", "x", "from"]])
def test_fetas_list_reads_back_the_same(tmp_path, time, names):
    events = events_of(names * 4, TIMES[time])
    pd.testing.assert_frame_equal(round_trip(events, tmp_path / "out.dat"), events, check_exact=True)


def test_fetas_list_is_bare_lines_with_dates_as_epochs(tmp_path):
    events = pd.DataFrame({"source": [1], "target": [2], "time": [pd.Timestamp("2001-09-09 01:46:40")]})
    write_events(events, tmp_path / "out", format="feta")
    assert (tmp_path / "out").read_text() == "1 2 1000000000\n"


def test_formulas_stay_text_in_csv_and_read_back_exactly(tmp_path):
    names = ["=1+1", "'=1+1", "''=1+1", " @SUM(1)", "+a", "-2+3", "-5", "'-5", "'tis", "a=b"]
    events = events_of(names, -1.5, group="=g")
    pd.testing.assert_frame_equal(round_trip(events, tmp_path / "out.csv"), events)
    with (tmp_path / "out.csv").open() as file:
        cells = {cell.strip() for row in csv.reader(file) for cell in row}
    assert {cell for cell in cells if cell[0] in "=+-@"} == {"-5", "-1.5"}


def test_a_file_with_bare_formulas_keeps_its_apostrophes(save):
    assert read(save("source,target\n=a,'=a\n", "links.csv")).target.tolist() == ["'=a"]


def test_networkx_reads_the_graphml(tmp_path):
    write_events(events_of(["a", "b", "c", "d", "e"], 2001), tmp_path / "out.graphml")
    assert nx.read_graphml(tmp_path / "out.graphml").has_edge("b", "e")


@pytest.mark.parametrize(
    ("name", "events", "message"),
    [
        ("out.dat", events_of(["a b", "c"]), "'a b'"),
        ("out.dat", events_of(["a", "b"], action="remove"), "removals"),
        ("out.dat", events_of(["a", "b"], 0.5), "0.5"),
        ("out.graphml", events_of(["a\x01", "b"]), "can't hold"),
        ("out.csv", events_of([7, "7"]), "both be written"),
        ("out.doc", events_of(), "format"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_and_the_old_file_stays(save, name, events, message):
    path = save("old", name)
    with pytest.raises(FetaflowError, match=message):
        write_events(events, path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
