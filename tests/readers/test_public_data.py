import pytest

from fetaflow.readers import read

AUTHORS = {"kind": "groups", "columns": {"members": "Deduped author names"}}


def simple_links(events):
    return {
        frozenset(ends)
        for ends in zip(events["source"].tolist(), events["target"].tolist(), strict=True)
        if ends[0] != ends[1]
    }


@pytest.mark.parametrize(
    ("name", "options", "row_count", "links", "nodes", "first_time"),
    [
        ("route_net.txt", {}, 94_993, 94_993, 33_804, 19369440),
        ("facebook.dat", {}, 183_412, 183_412, 45_813, 1098489762),
        ("sx_reordered.txt", {}, 187_985, 187_985, 24_759, 1254202612),
        ("soc-sign-bitcoinalpha.csv", {}, 24_186, 14_124, 3_783, 1407470400),
        ("out.opsahl-ucsocial", {}, 59_835, 13_838, 1_899, 1082008561),
        ("ia-enron-employees.edges", {}, 50_572, 1_526, 150, 926389620),
        ("ieee-vis-papers.csv", AUTHORS, 2_752, 14_024, 4_812, 2015),
    ],
)
def test_known_counts(shared_data, name, options, row_count, links, nodes, first_time):
    events = read(shared_data / name, **options)
    found = simple_links(events)
    assert (events.attrs["reading"]["rows"], len(found), len(set().union(*found))) == (
        row_count,
        links,
        nodes,
    )
    assert events["time"][0] == first_time


def test_as_snapshots(shared_data):
    links = simple_links(read(shared_data / "as-733", kind="snapshots"))
    assert (len(links), len(set().union(*links))) == (6_190, 3_228)
    changes = read(shared_data / "as-733", kind="snapshots", removals=True)
    assert changes["action"].value_counts().to_dict() == {"add": 5_156 + 1_034 + 1_534, "remove": 2_137}


def test_collegemsg_is_the_same_network_from_both_publishers(shared_data, demo_data):
    events = read(demo_data / "collegemsg/collegemsg.csv.gz")
    assert simple_links(events) == simple_links(read(shared_data / "out.opsahl-ucsocial"))
    assert str(events["time"][0]) == "2004-04-15 14:56:00"


def test_pubmed(demo_data):
    events = read(demo_data / "pubmed/pubmed-edges.csv.gz")
    assert (len(events), len({*events["source"], *events["target"]})) == (44_335, 19_717)
