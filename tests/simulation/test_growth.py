import networkx as nx
import numpy as np
import oracle
import pandas as pd
import pytest
from histories import SHAPES, history_of_acts, random_history, table
from scipy import stats

import fetaflow as ff
from fetaflow.compiled.pace import Pace

MIXTURE = "0.3*degree**3 + 0.2*singleton + 0.2*triangle + 0.2*recency(1) + 0.1*common_neighbours"


def read_back(history):
    """Preparing it again drops any loop, repeat or impossible removal, and finds the operations afresh."""
    again = ff.prepare(history.to_frame(), directed=history.directed, ties="file", acts=history.acts)
    assert again.dropped == {}
    assert again.schedule()[history.warmup :].tolist() == history.schedule()[history.warmup :].tolist()
    return again


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_grown_history_is_simple_and_reads_back_as_its_operations(shape, directed):
    for seed in range(8):
        like = random_history(shape, seed, directed)
        replayed = ff.grow(MIXTURE, like=like, seed=seed)
        assert read_back(replayed).operation_counts().keys() == like.operation_counts().keys()
        assert replayed.schedule().tolist() == like.schedule().tolist()
        assert replayed.to_frame().iloc[: like.warmup, :2].equals(like.to_frame().iloc[: like.warmup, :2])
        assert read_back(ff.grow(MIXTURE, like=like, outer="empirical", seed=seed)).nodes == like.nodes


def test_barabasi_albert_has_its_known_degree_distribution():
    history = ff.grow("degree", nodes=100_000, outer={"new": 3, "inner": 0}, seed=0)
    k = np.arange(3, 9)
    assert np.bincount(history.degrees())[k] / 100_000 == pytest.approx(
        24 / (k * (k + 1) * (k + 2)), rel=0.04
    )
    assert ff.prepare(history.to_frame()).warmup == history.warmup == 6


def test_the_seed_decides_the_network():
    one, same, other = (
        ff.grow(MIXTURE, nodes=200, outer={"new": 2, "inner": 1}, seed=s).to_frame() for s in (1, 1, 2)
    )
    assert one.equals(same)
    assert not one.equals(other)


def test_given_distributions_are_followed():
    outer = {"new": {1: 0.25, 3: 0.75}, "inner": stats.poisson(2), "incoming": [0, 1]}
    counts = ff.grow("random", nodes=20_000, outer=outer, directed=True, seed=0).operation_counts()
    assert [counts["new"] / 20_000, counts["inner"] / 20_000] == pytest.approx([3, 2], rel=0.02)


def test_the_empirical_model_draws_the_observed_numbers_up_to_any_size():
    like = ff.grow("degree", nodes=500, outer={"new": {1: 0.5, 4: 0.5}, "inner": {0: 0.8, 5: 0.2}}, seed=0)
    grown = ff.grow("degree", like=like, outer="empirical", nodes=50_000, seed=0)
    per_node = [np.array(list(h.operation_counts().values())) / h.nodes for h in (like, grown)]
    assert per_node[1] == pytest.approx(per_node[0], rel=0.03)


@pytest.mark.parametrize("formula", ["degree**30", "singleton", "pfp(-1.8)", "triangle", "recency(0.5)"])
def test_growth_ends_even_at_the_complete_graph(formula):
    history = ff.grow(formula, nodes=42, outer={"new": 1, "inner": {20: 1}}, seed=0)
    assert history.links == 41 + 40 * 20
    assert nx.density(history.to_networkx()) > 0.97


def test_a_hub_with_nearly_all_the_weight_takes_a_link_from_every_newcomer():
    history = ff.grow("degree**8", nodes=50_000, outer={"new": 2, "inner": 1}, seed=0)
    assert history.degrees().max() > 49_900


def test_a_network_can_be_grown_on_and_keeps_its_names():
    start = ff.prepare(table([("a", "b", 0), ("new-1", "a", 1)]))
    grown = ff.grow("degree", start=start, nodes=5, outer={"new": 2}, seed=0)
    assert grown.names.is_unique
    assert nx.utils.edges_equal(grown.head(2).to_networkx().edges, [("a", "b"), ("a", "new-1")])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Say what to grow"),
        ({"nodes": 10}, "outer model's numbers"),
        ({"nodes": 5, "outer": {"new": 5}}, "can't make 5 links"),
        ({"nodes": 10, "outer": {"new": 1, "inner": 9}}, "No simple graph"),
        ({"nodes": 10, "outer": {"new": 0}}, "1 or more"),
        ({"nodes": 10, "outer": {"new": 1, "iner": 1}}, "Did you mean 'inner'"),
        ({"nodes": 10, "outer": {"new": {1: -1}}}, "probabilities"),
        ({"nodes": 10, "outer": {"new": 1, "incoming": 1}}, "directed=True"),
        ({"nodes": 10**12, "outer": {"new": 3}}, "the limit is"),
        ({"nodes": 10.5, "outer": {"new": 3}}, "whole number"),
        ({"nodes": 10, "outer": {"new": 1}, "seed": -1}, "seed"),
        ({"like": "edges.csv"}, "must be a history"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        ff.grow("degree", **settings)


def test_calibration_expects_what_the_oracle_does():
    history, expected = random_history("dense", 0), np.zeros((2, 2, 40))
    mixture = [(0.5, oracle.power(3)), (0.5, oracle.recency(4))]
    for state, operation, orders in oracle.walk(history):
        if operation == "new":
            ((_, chosen, among, chooser),) = orders[0]
            for node, probability in oracle.law(mixture, state, among, chooser).items():
                for measure, value in enumerate((state.degree(node), state.row - state.link_rows[node][-1])):
                    expected[measure, :, value] += node == chosen, probability
    found = ff.calibration(history, "0.5*degree**3 + 0.5*recency(4)").query("operation == 'new'")
    assert found.observed.sum() == expected[:, 0].sum() > 0
    for row in found.itertuples():
        totals = expected[int(row.measure == "recency"), :, row.low : row.high + 1].sum(axis=1)
        assert [row.observed, row.expected] == pytest.approx(totals, abs=0.15)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("random", "random"),
        ("model 1", "degree"),
        ("model 2", {"new": "pfp(0.034)", "inner": "pfp(0.003)"}),
        ("model 3", {"new": "pfp(0.034)", "inner": "0.87*pfp(0.013) + 0.13*singleton"}),
    ],
)
def test_routeviews_grows_the_papers_statistics(routeviews, reference, name, model):
    expected = (
        pd.read_csv(reference / "routeviews-statistics.csv", index_col=[0, 1]).loc[name].loc["measured"]
    )
    grown = pd.DataFrame(
        [ff.summarize(ff.grow(model, like=routeviews, outer="empirical", seed=s)) for s in range(10)]
    )
    grown = grown[expected.index]
    # The reference is a mean of 5 seeds, printed in 3 digits.
    allowed = 4 * grown.std() * np.sqrt(1 / 5 + 1 / 10) + 0.005 * expected.abs()
    assert ((grown.mean() - expected).abs() <= allowed).all()


@pytest.mark.parametrize("acts", ["link, undirected, drop", "source, directed, keep", "group"])
@pytest.mark.parametrize("model", ["0.5*degree + 0.5*activity(9, 1.5)", "0.5*jaccard + 0.5*triangle"])
def test_a_seed_gives_the_same_network_however_the_spans_fall(acts, model, monkeypatch):
    """Spans go by the clock, so they fall differently on each machine."""
    history = history_of_acts(acts, 0)
    whole = ff.grow(model, like=history, seed=0)
    monkeypatch.setattr(Pace, "spans", lambda _, first, stop: ((row, row + 1) for row in range(first, stop)))
    pd.testing.assert_frame_equal(ff.grow(model, like=history, seed=0).to_frame(), whole.to_frame())
