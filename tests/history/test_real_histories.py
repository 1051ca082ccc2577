import pytest

import fetaflow as ff
from fetaflow import FetaflowError

AUTHORS = {"kind": "groups", "columns": {"members": "Deduped author names"}}


def links_of(history):
    return set(
        map(frozenset, zip(*(history.names[end].tolist() for end in history.final_links()), strict=True))
    )


@pytest.mark.parametrize(
    ("name", "options", "links", "nodes"),
    [
        ("route_net.txt", {}, 94_993, 33_804),
        ("facebook.dat", {}, 183_412, 45_813),
        ("sx_reordered.txt", {}, 187_985, 24_759),
        ("soc-sign-bitcoinalpha.csv", {}, 14_124, 3_783),
        ("out.opsahl-ucsocial", {}, 13_838, 1_899),
        ("ia-enron-employees.edges", {}, 1_526, 150),
        ("ieee-vis-papers.csv", AUTHORS, 14_024, 4_812),
        ("as-733", {"kind": "snapshots"}, 6_190, 3_228),
        ("as-733", {"kind": "snapshots", "removals": True}, 5_587, 3_228),
    ],
)
def test_known_counts_in_any_row_order(shared_data, name, options, links, nodes):
    events = ff.read(shared_data / name, **options)
    history = ff.prepare(events)
    assert (history.links, history.nodes, history.rows_read) == (links, nodes, len(events))
    assert ff.prepare(events.sample(frac=1, random_state=0)).to_frame().equals(history.to_frame())


@pytest.mark.parametrize(
    ("name", "directed", "undirected"),
    [("soc-sign-bitcoinalpha.csv", 24_186, 14_124), ("out.opsahl-ucsocial", 20_296, 13_838)],
)
def test_directed_counts(shared_data, name, directed, undirected):
    events = ff.read(shared_data / name)
    assert ff.prepare(events, directed=True).links == directed
    assert ff.prepare(events).both_ways == (directed - undirected) / undirected


def test_collegemsg_is_the_same_network_from_both_publishers(shared_data, demo_data):
    one, other = shared_data / "out.opsahl-ucsocial", demo_data / "collegemsg/collegemsg.csv.gz"
    assert links_of(ff.prepare(one)) == links_of(ff.prepare(other))


@pytest.mark.parametrize("directed", [False, True])
def test_snapshots_that_lose_links_are_read_and_prepared_in_one_direction(tmp_path, directed):
    (tmp_path / "1.txt").write_text("a b\nb a\nb c\n")
    (tmp_path / "2.txt").write_text("b a\n")
    events = ff.read(tmp_path, kind="snapshots", removals=True, directed=directed)
    graph = ff.prepare(events, directed=directed).to_networkx()
    assert (graph.size(), graph.has_edge("b", "a")) == (1, True)
    with pytest.raises(FetaflowError, match="Give read and prepare the same"):
        ff.prepare(events, directed=not directed)
