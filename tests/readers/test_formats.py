import bz2
import gzip
import lzma
import shutil
from datetime import datetime

import networkx as nx
import openpyxl
import pandas as pd
import pytest

from fetaflow import FetaflowError
from fetaflow.readers import as_events, read

TEXT = b"007 7 2001\n7 NA 2002\n"
LINKS = [("007", "7", 2001), ("7", "NA", 2002)]


def tuples(events):
    return list(events.itertuples(index=False, name=None))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed(rows, suffix, module):
    assert rows(module.compress(TEXT), f"edges.{suffix}") == LINKS
    with pytest.raises(FetaflowError, match="cut short"):
        rows(module.compress(TEXT)[:-9], f"edges.{suffix}")


@pytest.mark.parametrize("packing", ["zip", "bztar"])
def test_archives(save, tmp_path, packing):
    save("About this network", "set/readme.html")
    folder = save(TEXT, "set/net.edges").parent
    assert tuples(read(shutil.make_archive(tmp_path / "one", packing, tmp_path, "set"))) == LINKS
    save("a b", "set/other.edges")
    archive = shutil.make_archive(tmp_path / "two", packing, tmp_path, folder.name)
    with pytest.raises(FetaflowError, match="archive_member"):
        read(archive)
    assert tuples(read(archive, archive_member="set/net.edges")) == LINKS


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "graphml", "gexf", "zip", "gz", "xls"])
def test_a_file_that_is_not_what_its_suffix_says(rows, suffix):
    with pytest.raises(FetaflowError, match=f"edges.{suffix}"):
        rows(TEXT, f"edges.{suffix}")


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(FetaflowError, match="no such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(FetaflowError, match="kind=snapshots"):
        read(tmp_path)


def test_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Collected by", "the archive"])
    page = book.create_sheet("Letters")
    days = datetime(2004, 4, 5), datetime(2004, 4, 6, 13, 30)
    for row in (
        ["Letters"],
        [],
        ["From", "To", "Date"],
        ["007", 7, days[0]],
        [],
        ["Smith, J.", "NA", days[1]],
    ):
        page.append(row)
    book.save(path)
    assert tuples(read(path)) == [("007", "7", days[0]), ("Smith, J.", "NA", days[1])]
    page.append(["a", None, days[0]])
    book.save(path)
    with pytest.raises(FetaflowError, match=r"sheet 'Letters', line 7.*target is missing"):
        read(path)
    with pytest.raises(FetaflowError, match="Did you mean 'Letters'"):
        read(path, sheet="letter")


def test_parquet_names_are_text_and_a_frame_keeps_its_labels(tmp_path):
    when = pd.Timestamp("2020-06-01 14:00", tz="Europe/Berlin")
    frame = pd.DataFrame({"src": [2**62 + 1], "dst": [7], "ts": [when]}, index=[5])
    frame.to_parquet(tmp_path / "edges.parquet")
    noon = pd.Timestamp("2020-06-01 12:00")
    assert tuples(read(tmp_path / "edges.parquet")) == [(str(2**62 + 1), "7", noon)]
    assert tuples(read(frame)) == [(2**62 + 1, 7, noon)]


@pytest.mark.parametrize(("suffix", "attribute"), [("graphml", "year"), ("gexf", "time"), ("gexf", "start")])
def test_graph_files(tmp_path, suffix, attribute):
    graph = nx.DiGraph((u, v, {attribute: time, "weight": 2.0}) for u, v, time in LINKS)
    getattr(nx, f"write_{suffix}")(graph, tmp_path / f"graph.{suffix}")
    assert tuples(read(tmp_path / f"graph.{suffix}")) == LINKS


def test_graphs_keep_their_labels_and_weights_are_not_times():
    assert tuples(as_events(nx.Graph([((0, 1), 2, {"time": 5})]))) == [((0, 1), 2, 5)]
    karate = as_events(nx.karate_club_graph())
    assert len(karate) == 78
    assert karate["time"].isna().all()
    with pytest.raises(FetaflowError, match="time is missing"):
        as_events(nx.Graph([(1, 2, {"time": 5}), (2, 3)]))


def test_as_events_checks_a_table_and_keeps_how_it_was_read(save):
    events = read(save(TEXT))
    pd.testing.assert_frame_equal(as_events(events), events)
    assert as_events(events).attrs["reading"]["how"]["separator"] == "whitespace"
    events.loc[1, "target"] = None
    with pytest.raises(FetaflowError, match=r"row 1.*target is missing"):
        as_events(events)
