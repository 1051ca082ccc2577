import networkx as nx
import numpy as np
import pytest
from histories import random_history
from scipy import stats

import fetaflow as ff
from fetaflow.simulation.verdict import tail_exponent

BASES = {
    "barabasi": "degree",
    "bianconi": 'degree * attribute("fitness")',
    "relevance": 'degree * attribute("fitness") * linear_decay(0.001, floor=0.01)',
}
PAPER = {"steps": 300, "add": 1000, "delete": 1000}


def base(name="barabasi", nodes=10_000, seed=0):
    return ff.grow(BASES[name], nodes=nodes, outer={"new": 3}, attributes={"fitness": "uniform"}, seed=seed)


def verdict(history, **settings):
    return ff.evolution_statistics(history, points=1, **settings).iloc[-1]


@pytest.mark.parametrize(
    ("name", "deletion", "isolated", "ks"),
    [
        ("barabasi", "inverse", 0.200, 0.44),
        ("barabasi", "preferential", 0.100, 0.265),
        ("bianconi", "inverse", 0.245, 0.525),
        ("bianconi", "preferential", 0.113, 0.295),
        ("relevance", "inverse", 0.268, 0.595),
        ("relevance", "preferential", 0.227, 0.515),
    ],
)
def test_the_papers_rules_end_where_a_plain_implementation_does(name, deletion, isolated, ks):
    found = verdict(ff.evolve(base(name), BASES[name], **PAPER, deletion=deletion, seed=1))
    assert [found.isolated, found.ks] == pytest.approx([isolated, ks], abs=0.02)


@pytest.mark.parametrize("name", BASES)
def test_matching_holds_the_distribution_while_it_replaces_the_links(name):
    start = base(name)
    found = verdict(ff.evolve(start, BASES[name], **PAPER, deletion="matching", seed=1))
    assert found.ks <= 0.02
    assert found.replaced >= 0.75
    assert found.isolated < 0.01
    assert 0.5 <= found.max_degree / start.degrees().max() <= 2


def test_matching_holds_a_real_network(routeviews):
    found = verdict(ff.evolve(routeviews, **PAPER, seed=0))
    assert found.ks <= 0.02
    assert found.replaced >= 0.75


POISSON = np.random.default_rng(0).poisson(6, 50_000)


@pytest.mark.parametrize(
    "target",
    [
        stats.poisson(6),
        {"distribution": "poisson", "mu": 6},
        dict(enumerate(np.bincount(POISSON))),
        POISSON,
        nx.gnm_random_graph(20_000, 60_000, seed=0),
    ],
    ids=["scipy", "named", "histogram", "degrees", "network"],
)
def test_matching_steers_to_a_target(target):
    evolved = ff.evolve(base(), steps=100, add=1000, delete=1000, target=target, seed=0)
    shares = np.cumsum(np.bincount(evolved.degrees())) / evolved.nodes
    assert np.abs(shares - stats.poisson(6).cdf(np.arange(len(shares)))).max() <= 0.03


@pytest.mark.parametrize("name", BASES)
@pytest.mark.parametrize("deletion", ["inverse", "preferential", "uniform"])
def test_a_fit_tells_the_papers_rules_apart(name, deletion):
    evolved = ff.evolve(
        base(name, 1000), BASES[name], steps=100, add=300, delete=300, deletion=deletion, seed=0
    )
    rules = {"inverse": f"inverse(1, of={BASES[name]})", "preferential": BASES[name], "uniform": "random"}
    fit = ff.fit(
        evolved, {"inner": "random", "remove": {"first": "random", "second": " + ".join(rules.values())}}
    )
    assert list(rules)[fit.parameters.estimate.argmax()] == deletion


def test_the_verdict_agrees_with_networkx_and_scipy():
    evolved = ff.evolve(base(nodes=300), steps=6, add=150, delete=200, arrivals=5, deletion="uniform", seed=0)
    first, table = evolved.at_step(0).to_networkx(), ff.evolution_statistics(evolved, points=3)
    assert table["step"].tolist() == [0, 2, 4, 6]
    for row in table.itertuples():
        graph = evolved.at_step(row.step).to_networkx()
        before, after = ([degree for _, degree in each.degree] for each in (first, graph))
        assert (row.nodes, row.links) == (300 + 5 * row.step, 894 - 35 * row.step)
        assert row.ks == pytest.approx(stats.ks_2samp(before, after).statistic)
        assert row.isolated == nx.number_of_isolates(graph) / len(graph)
        assert row.max_degree == max(after)
        assert row.replaced == pytest.approx(np.mean([not graph.has_edge(*link) for link in first.edges]))


def test_the_tail_exponent_of_a_power_law_is_found():
    degrees = stats.zipf(2.5).rvs(100_000, random_state=0)
    assert tail_exponent(np.bincount(degrees))[0] == pytest.approx(2.5, abs=0.05)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("linear", 0.625),
        ("log", (0.25 + np.log2(1.25)) / 2),
        ("exponential", (0.25 + np.expm1(0.25) / np.expm1(1)) / 2),
    ],
)
def test_fitness_is_rescaled_each_step(kind, expected):
    fitness = {"fitness": np.r_[1, np.full(49, 0.25)]}
    settings = {
        "steps": 1,
        "add": 1,
        "delete": 1,
        "attributes": fitness,
        "drift": {"kind": kind, "rate": 0.5},
    }
    evolved = ff.evolve(base(nodes=50), BASES["bianconi"], **settings, seed=0)
    assert evolved.attributes["fitness"] == pytest.approx(np.r_[1, np.full(49, expected)])


def test_links_follow_fitness_as_it_drifts():
    settings = {"steps": 1, "add": 500, "delete": 0, "drift": {"kind": "momentum", "rate": 1}}
    evolved = ff.evolve(base(nodes=2000), 'attribute("fitness")', **settings, seed=0)
    fitness = evolved.attributes["fitness"]
    assert np.mean(fitness < 1e-5) > 0.15
    assert fitness[evolved.target[evolved.warmup :]].min() > 1e-5


@pytest.mark.parametrize("deletion", ["matching", "inverse", "preferential", "uniform"])
@pytest.mark.parametrize("directed", [False, True])
def test_a_network_can_be_emptied_and_filled(deletion, directed):
    start = random_history("sparse", 0, directed)
    room = start.nodes * (start.nodes - 1) // (1 if directed else 2)
    empty = ff.evolve(start, steps=start.links, add=0, delete=1, deletion=deletion, seed=0)
    full = ff.evolve(empty, steps=2, add=room // 2, delete=0, deletion=deletion, seed=0)
    churned = ff.evolve(
        full, steps=20, add=room - full.links, delete=min(3, room - full.links), deletion=deletion, seed=0
    )
    assert verdict(empty)[["links", "isolated", "replaced"]].tolist() == [0, 1, 1]
    assert full.to_networkx().number_of_edges() == room // 2 * 2
    assert ff.prepare(churned.to_frame(), directed=directed, ties="file").dropped == {}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"add": 0, "delete": 100}, "Step 2 would delete 100 links with only 44 left"),
        ({"add": 600, "delete": 0}, "Step 2 would need 1,344 links, and 50 nodes have room for 1,225"),
        ({"steps": 10**12}, "the limit is"),
        ({"target": stats.poisson(20)}, "mean degree is 20"),
        ({"target": {0: 49, 288: 1}}, "degree 288"),
        ({"target": {0: 44, 48: 6}}, "No simple graph"),
        ({"target": stats.norm(6)}, "whole numbers"),
        ({"target": [6], "deletion": "uniform"}, "Only deletion='matching'"),
        ({"deletion": "invers"}, "Did you mean 'inverse'"),
        ({"deletion": "inverse", "beta": 0}, "beta must be"),
        ({"deletion": "inverse", "model": "0.5*degree + 0.5*random"}, "is a mixture"),
        ({"drift": "sideways"}, "Unknown drift"),
        ({"arrivals": 1, "links": 60}, "can't make 60 links"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        ff.evolve(base(nodes=50), **{"steps": 5, "add": 5, "delete": 5} | settings)
