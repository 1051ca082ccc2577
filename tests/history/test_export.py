import networkx as nx
import pandas as pd
import pytest
from histories import SHAPES, random_history, table
from hypothesis import given, settings
from hypothesis import strategies as st

import fetaflow as ff
from fetaflow.readers import write_events

SUFFIXES = ["csv", "parquet", "dat", "graphml"]


def read_back(history, path, **rules):
    history.write(path)
    return ff.prepare(ff.read(path), directed=history.directed, **rules)


def assert_same(back, history):
    assert back.names.tolist() == history.names.astype(str).tolist()
    assert (back.source.tolist(), back.target.tolist()) == (history.source.tolist(), history.target.tolist())
    assert back.to_frame()["time"].equals(history.to_frame()["time"])


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("shape", "suffix"),
    [
        (shape, end)
        for shape in ("dense", "churn", "timeless")
        for end in SUFFIXES
        if (shape, end) != ("churn", "dat")
    ],
)
def test_a_real_history_reads_back(tmp_path, shape, suffix, directed):
    history = random_history(shape, 1, directed)
    back = read_back(history, tmp_path / f"out.{suffix}", ties="file")
    assert_same(back, history)
    assert back.operation.tolist() == history.operation.tolist()
    if suffix == "graphml":
        assert nx.read_graphml(tmp_path / "out.graphml").is_directed() == directed


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_grown_history_reads_back_as_its_operations(tmp_path, suffix, directed):
    outer = {"new": {1: 0.5, 3: 0.5}, "inner": {0: 0.5, 2: 0.5}, "incoming": int(directed)}
    grown = ff.grow("degree", nodes=60, outer=outer, directed=directed, seed=0)
    assert_same(read_back(grown, tmp_path / f"out.{suffix}", ties="file"), grown)
    for ties in ("file", "shuffle"):
        back = read_back(grown, tmp_path / f"out.{suffix}", ties=ties, acts="link")
        assert back.warmup == grown.warmup
        assert back.operation[back.warmup :].tolist() == grown.operation[grown.warmup :].tolist()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_replay_reads_back_as_its_operations(tmp_path, shape, directed):
    grown = ff.grow("random", like=random_history(shape, 2, directed), seed=0)
    back = read_back(grown, tmp_path / "out.csv", ties="file", acts="link")
    assert_same(back, grown)
    assert back.operation[grown.warmup :].tolist() == grown.operation[grown.warmup :].tolist()


@pytest.mark.parametrize("suffix", ["csv", "parquet", "graphml"])
@pytest.mark.parametrize("items", [[1, 1, 2, 2], list("aabb")])
def test_two_modes_read_back_as_two(tmp_path, suffix, items):
    events = ff.read(pd.DataFrame({"user": [1, 2, 1, 3], "item": items, "time": range(4)}))
    path = tmp_path / f"out.{suffix}"
    for write in (ff.prepare(events).write, lambda path: write_events(events, path)):
        write(path)
        back = ff.prepare(ff.read(path))
        assert (back.modes, back.directed, back.nodes, back.links) == (2, True, 5, 4)


NAMES = st.text(" \t\n\",;|#%='\\0é\xa0\ufeffa", min_size=1, max_size=4) | st.sampled_from(
    ["source", "target", "time", "NA", "007", "1e5", "=SUM(A1)", "2004-05-01", "sep=;"]
)


@settings(max_examples=80)
@given(st.lists(NAMES, min_size=2, max_size=5, unique=True), st.booleans())
def test_names_in_a_csv_read_back_exactly(tmp_path_factory, names, timed):
    events = pd.DataFrame({"source": names[:-1], "target": names[1:]})
    history = ff.prepare(events.assign(time=events.index) if timed else events)
    assert_same(read_back(history, tmp_path_factory.getbasetemp() / "names.csv"), history)


def test_nodes_named_like_the_header_read_back(tmp_path):
    history = ff.prepare(table([("source", "target", 1), ("target", "time", 2)]))
    assert_same(read_back(history, tmp_path / "out.csv"), history)


@pytest.mark.parametrize("directed", [False, True])
def test_to_networkx_is_the_final_network(directed):
    history = random_history("churn", 0, directed)
    expected = nx.DiGraph() if directed else nx.Graph()
    for source, target, time, action in history.to_frame().itertuples(index=False):
        expected.add_edge(source, target, time=time) if action == "add" else expected.remove_edge(
            source, target
        )
    graph = history.to_networkx()
    assert (graph.is_directed(), graph.adj) == (directed, expected.adj)
    assert (history.nodes, history.links) == (len(expected), expected.size())
    assert history.degrees().tolist() == [expected.degree[name] for name in history.names]
    assert history.growth_curve().iloc[-1][["nodes", "links"]].tolist() == [len(expected), expected.size()]


def test_a_graphs_other_numbers_are_not_its_times():
    graph = nx.path_graph(30)
    nx.set_edge_attributes(
        graph, {edge: {"flow": edge[0] % 4, "span": 1990 + edge[0]} for edge in graph.edges}
    )
    assert ff.prepare(graph, row_order=True).time is None
