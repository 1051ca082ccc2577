"""Rows and times of public files. Their links and nodes are counted in tests/history."""

import pytest

from fetaflow.readers import read

AUTHORS = {"kind": "groups", "columns": {"members": "Deduped author names"}}


@pytest.mark.parametrize(
    ("name", "options", "row_count", "first_time"),
    [
        ("route_net.txt", {}, 94_993, 19369440),
        ("facebook.dat", {}, 183_412, 1098489762),
        ("sx_reordered.txt", {}, 187_985, 1254202612),
        ("soc-sign-bitcoinalpha.csv", {}, 24_186, 1407470400),
        ("out.opsahl-ucsocial", {}, 59_835, 1082008561),
        ("ia-enron-employees.edges", {}, 50_572, 926389620),
        ("ieee-vis-papers.csv", AUTHORS, 2_752, 2015),
    ],
)
def test_known_counts(shared_data, name, options, row_count, first_time):
    events = read(shared_data / name, **options)
    assert (events.attrs["reading"]["rows"], events["time"][0]) == (row_count, first_time)


def test_as_snapshots(shared_data):
    changes = read(shared_data / "as-733", kind="snapshots", removals=True)
    assert changes["action"].value_counts().to_dict() == {"add": 5_156 + 1_034 + 1_534, "remove": 2_137}


def test_collegemsg(demo_data):
    assert str(read(demo_data / "collegemsg/collegemsg.csv.gz")["time"][0]) == "2004-04-15 14:56:00"


def test_pubmed(demo_data):
    events = read(demo_data / "pubmed/pubmed-edges.csv.gz")
    assert (len(events), len({*events["source"], *events["target"]})) == (44_335, 19_717)
