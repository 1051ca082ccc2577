import networkx as nx
import numpy as np
import pandas as pd
import pytest
from histories import table
from scipy import stats

import fetaflow as ff
from fetaflow import FetaflowError

EVENTS = table([(7, 3, 0), (5, 3, 1), (9, 5, 2)])
NODES = "node,age,field\n3,10,x\n5,,\n7,20,y\n8,90,z\n"


def by_name(history, name):
    return dict(zip(history.names, history.attributes[name].tolist(), strict=True))


@pytest.fixture
def nodes(tmp_path):
    (tmp_path / "nodes.csv").write_text(NODES)
    return tmp_path / "nodes.csv"


@pytest.mark.parametrize(
    "spec",
    [
        lambda path: path,
        pd.read_csv,
        lambda path: pd.read_csv(path, index_col=0),
        lambda path: {"age": str(path), "field": path},
        lambda path: {"age": {3.0: 10, 7.0: 20, 8.0: 90}, "field": pd.Series({"3": "x", "7": "y"})},
    ],
)
def test_a_missing_number_is_the_median_and_a_missing_category_none(nodes, spec):
    history = ff.prepare(EVENTS, attributes=spec(nodes))
    assert by_name(history, "age") == {3: 10, 7: 20, 5: None, 9: None}
    assert np.asarray(history.attributes["age"]).tolist() == [10, 20, 20, 20]
    assert by_name(history, "field") == {3: "x", 7: "y", 5: None, 9: None}
    expected = {3: {"age": 10, "field": "x"}, 7: {"age": 20, "field": "y"}, 5: {}, 9: {}}
    assert dict(history.to_networkx().nodes(data=True)) == expected


def test_values_in_order_of_arrival_and_distributions():
    history = ff.prepare(EVENTS, attributes={"a": [1, 2, 3, 4], "b": "uniform", "c": stats.uniform(5, 1)})
    assert by_name(history, "a") == {3: 1, 7: 2, 5: 3, 9: 4}
    assert [set(history.attributes[name] // 1) for name in "bc"] == [{0}, {5}]
    first, again, other = (history.with_attributes({"b": "uniform"}, seed).attributes for seed in (1, 1, 2))
    assert first["b"].tolist() == again["b"].tolist() != other["b"].tolist()
    assert first["a"].tolist() == [1, 2, 3, 4]


def test_a_graph_brings_its_nodes_attributes():
    karate = nx.karate_club_graph()
    assert by_name(ff.prepare(karate), "club") == nx.get_node_attributes(karate, "club")
    assert list(ff.prepare(karate, attributes={"fitness": "uniform"}).attributes) == ["fitness"]
    grid = nx.grid_2d_graph(2, 2)
    nx.set_edge_attributes(grid, 1, "time")
    nx.set_node_attributes(grid, {node: {"pos": node, "row": node[0]} for node in grid})
    history = ff.prepare(grid)
    assert (list(history.attributes), by_name(history, "row")) == (["row"], {node: node[0] for node in grid})


@pytest.mark.parametrize("warmup", [None, 0, 1])
def test_a_newcomer_copies_all_of_one_nodes_values(warmup):
    nodes = pd.DataFrame({"node": range(10), "a": range(10), "b": range(0, 20, 2)})
    like = None if warmup is None else ff.prepare(EVENTS, warmup={"links": warmup})
    values = ff.grow("random", like=like, nodes=80, outer={"new": 1}, attributes=nodes, seed=0).attributes
    assert (values["b"] == 2 * values["a"]).all()
    assert len(set(values["a"][10:])) > 5


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ([1, 2], "a table, or a mapping"),
        ("nowhere.csv", "no such file"),
        ({"a": "unifrom"}, "neither a file, nor one of uniform"),
        ({"a": [1, 2]}, "2 values for 4 nodes"),
        ({"a": {"Ann": 1}}, "lists 'Ann', and the network has"),
        ({"a": {3: 1, "3": 2}}, "twice"),
        ({"a": {3: np.inf}}, "infinite"),
        ({"a": {3: None}}, "no values"),
    ],
)
def test_bad_attributes_are_named(spec, message):
    with pytest.raises(FetaflowError, match=message):
        ff.prepare(EVENTS, attributes=spec)
