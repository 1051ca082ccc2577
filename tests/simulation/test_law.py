"""Draws follow the law that the oracle scores."""

from collections import Counter
from itertools import permutations

import numba
import numpy as np
import oracle
import pytest
from histories import kinship, table, with_attributes
from scipy.stats import chisquare

import fetaflow as ff
from fetaflow.compiled.events import Event
from fetaflow.simulation.draft import draft_after
from fetaflow.simulation.kernels.candidates import MOST_LISTED
from fetaflow.simulation.runner import Runner

DRAWS = 30 if numba.config.DISABLE_JIT else 3000  # plain Python is slow
LINKS = [
    (0, 1),
    (2, 0),
    (0, 3),
    (1, 2),
    (4, 0),
    (3, 4),
    (5, 3),
    (2, 3),
    (6, 5),
    (1, 0),
    (4, 3),
    (7, 0),
    (7, 6),
]
LAST_CHANGES = {
    "arrive": [(8, 0, 99)],
    "more": [(8, 0, 99), (8, 3, 99), (8, 1, 99)],
    "incoming": [(8, 0, 99), (3, 8, 99), (1, 8, 99)],
    "inner": [(1, 5, 99)],
    "remove": [(0, 1, 99, "remove")],
}


def small_history(last, directed):
    rows = [(*link, time, "add") for time, link in enumerate(LINKS)]
    rows += [(7, 0, 50, "remove"), (7, 6, 51, "remove")]
    rows += [(*change, "add")[:4] for change in LAST_CHANGES[last]]
    history = ff.prepare(table(rows), directed=directed, ties="file")
    history = ff.prepare(table(rows), directed=directed, ties="file", warmup={"links": len(history) - 1})
    return with_attributes(history, seed=3)


def expected_law(history, model):
    """The oracle's probability of each link that the last change could have been."""
    state, operation, _ = next(oracle.walk(history))
    newest, inward = history.names[-1], history.target[-1] > history.source[-1]
    law = {}
    for link in permutations(history.names, 2):
        if operation == "new" and link[int(inward)] != newest:
            continue
        if (link[1] in state.out.get(link[0], ())) == (operation == "remove"):
            orders = oracle.choice_orders(state, *link, operation)
            law[link if history.directed else frozenset(link)] = oracle.change_probability(
                model, state, orders
            )
    return law


def arrays(bundle):
    for part in bundle:
        yield from arrays(part) if isinstance(part, tuple) else [part] * isinstance(part, np.ndarray)


def redrawn(runner, names, draws):
    """Draw the next change again and again, putting the kernel's state back each time."""
    network, row, names = runner._network, runner._row, names.tolist()
    trees = network.hub_trees  # they are large, and no single draw here is slow enough to build one
    saved = [
        (array, array.copy())
        for array in arrays((network._replace(hub_trees=(trees.hubs, trees.owners)), runner._effects))
        if array.flags.writeable and array.size
    ]
    for _ in range(draws):
        runner.run_to(row + 1)
        runner._row = row
        yield names[network.source[row]], names[network.target[row]]
        for array, copy in saved:
            array[...] = copy
    assert not trees.sums.any()


def drawn_links(history, model):
    """Draws of the last change."""
    rng, row = np.random.default_rng(1), history.warmup
    model, operations = ff.Model.parse(model), history.schedule()[row:]
    runner = Runner(draft_after(history.head(row), operations, history.nodes, history.attributes), model, rng)
    runner.run_to(row)
    return (link if history.directed else frozenset(link) for link in redrawn(runner, history.names, DRAWS))


def assert_follows(counts, law):
    assert sum(law.values()) == pytest.approx(1)
    assert all(law[link] > 0 for link in counts)
    expected = np.array(list(law.values())) * counts.total()
    observed, rare = np.array([counts[link] for link in law]), expected < 5
    assert observed[rare].sum() <= 3 * expected[rare].sum() + 8
    if np.count_nonzero(~rare) > 1:
        scaled = expected[~rare] * observed[~rare].sum() / expected[~rare].sum()
        assert chisquare(observed[~rare], scaled).pvalue > 1e-6  # the file makes some 400 such tests


@pytest.mark.parametrize(
    ("formula", "directed"),
    [(formula, way) for formula in oracle.RULES for way in (False, True)]
    + [(formula, True) for formula in oracle.DIRECTED_RULES],
)
def test_each_term_is_drawn_by_its_law(formula, directed):
    model = oracle.everywhere((1, (oracle.RULES | oracle.DIRECTED_RULES)[formula]))
    for last in LAST_CHANGES:
        history = small_history(last, directed)
        drawn = Counter(drawn_links(history, dict.fromkeys(("new", "inner", "remove"), formula)))
        assert_follows(drawn, expected_law(history, model))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("last", LAST_CHANGES)
def test_a_component_in_python_is_drawn_by_its_law(last, directed):
    ff.component("kinship", kinship, of="pairs")
    history, model = small_history(last, directed), "0.8*kinship(2) + 0.2*degree"
    drawn = Counter(drawn_links(history, dict.fromkeys(("new", "inner", "remove"), model)))
    assert_follows(
        drawn, expected_law(history, oracle.everywhere((0.8, oracle.kinship(2)), (0.2, oracle.degree)))
    )


@pytest.mark.parametrize("last", ["more", "incoming", "inner"])
@pytest.mark.slow
def test_grow_draws_a_term_first_and_a_node_within_the_choice_set(last):
    mixture = "0.5*degree**3 + 0.3*singleton + 0.2*triangle"
    model = {"new": "random", "new.2+": mixture, "new.in": "degree", "first": mixture, "second": "degree"}
    model["second.4+"] = mixture

    def expected(name, state, chooser):
        if name == "new.in" or (name == "inner.second" and state.degree(chooser) < 4):
            return [(1, oracle.degree)]
        return [(0.5, oracle.power(3)), (0.3, oracle.RULES["singleton"]), (0.2, oracle.RULES["triangle"])]

    history, drawn = small_history(last, directed=last == "incoming"), Counter()
    parsed = ff.Model.parse(model)
    for seed in range(DRAWS):
        grown = ff.grow(parsed, like=history, seed=seed)
        link = history.names[grown.source[-1]], history.names[grown.target[-1]]
        drawn[link if history.directed else frozenset(link)] += 1
    assert_follows(drawn, expected_law(history, expected))


@pytest.mark.slow
def test_a_hub_that_is_linked_to_nearly_all_follows_its_law_through_churn():
    star = ff.prepare(table([(0, leaf, 0) for leaf in range(1, 60)]))
    model = {
        "first": "degree**40",
        "second": "rank(2)",
        "remove": {"first": "degree**40", "second": "random"},
    }
    freed = ff.evolve(star, model, steps=1, add=0, delete=5, seed=0)
    evolved = ff.evolve(freed, model, steps=1500, add=3, delete=3, seed=0)
    (row,) = ff.fit(evolved, {**model, "second": "rank"}).parameters.itertuples()
    assert abs(row.estimate - 2) < 4 * row.std_error


def test_a_node_with_nobody_left_to_link_to_is_not_picked():
    history = ff.prepare(table([(0, 1, 0), (0, 2, 0), (0, 3, 0), (0, 4, 0), (1, 2, 0), (3, 4, 1)]))
    assert history.operation[-1] == Event.INNER_LINK
    drawn = Counter(drawn_links(history, {"first": "degree**30", "second": "random"}))
    assert_follows(drawn, {frozenset((one, other)): 0.25 for one in (1, 2) for other in (3, 4)})


@pytest.mark.slow
def test_evolution_deletes_by_the_papers_inverse_rule():
    history = small_history("remove", directed=False)
    assert history.operation[-1] == Event.REMOVAL
    start, drawn = history.head(history.warmup), Counter()
    for seed in range(DRAWS):
        evolved = ff.evolve(
            start,
            'degree * attribute("fitness")',
            steps=1,
            add=0,
            delete=1,
            deletion="inverse",
            beta=0.5,
            seed=seed,
        )
        drawn[frozenset(history.names[[evolved.source[-1], evolved.target[-1]]])] += 1
    rule = oracle.inverse(0.5, oracle.product(oracle.degree, oracle.fitness))
    law = expected_law(history, lambda name, *_: [(1, rule if name == "remove.second" else oracle.random)])
    assert_follows(drawn, law)


NEWCOMER_LOOPS = [
    "degree",
    "activity(6)",
    "degree**0.8",
    "degree**40",
    "doubleton",
    "pfp(-1.8)",
    "degree * age(1.5)",
]
NEWCOMER_LOOPS += [
    "degree * linear_decay(0.4, 0.1)",
    'degree * attribute("fitness") * linear_decay(0.07, floor=0.1)',
]


@pytest.mark.parametrize("formula", NEWCOMER_LOOPS)
@pytest.mark.slow
def test_the_newcomer_loops_draw_two_newcomers_by_the_oracles_law(formula):
    start = [(*link, 0) for link in [(0, 1), (2, 0), (2, 1), (0, 3)]]

    def grown_with(first, second, third):
        rows = [*start, (4, first, 1), (4, second, 1), (5, third, 2)]
        return ff.prepare(
            table(rows), ties="file", acts="link", attributes={"fitness": [0.3, 2, 1, 0.5, 1, 1]}
        )

    model, law = oracle.everywhere((1, oracle.RULES[formula])), {}
    for pair in permutations(range(4), 2):
        for third in range(5):
            law[*pair, third] = np.exp(sum(oracle.log_probabilities(grown_with(*pair, third), model)["new"]))
    like, parsed = grown_with(0, 1, 2), ff.Model.parse(formula)
    names = like.names.to_numpy()
    drawn = Counter(tuple(names[ff.grow(parsed, like=like, seed=seed).target[-3:]]) for seed in range(DRAWS))
    assert_follows(drawn, law)


@pytest.mark.parametrize("formula", NEWCOMER_LOOPS)
def test_the_newcomer_loops_grow_the_same_network_however_their_spans_fall(formula, monkeypatch):
    settings = {"nodes": 300, "outer": {"new": {1: 0.5, 5: 0.5}}, "attributes": {"fitness": "uniform"}}
    whole = ff.grow(formula, **settings, seed=0)
    monkeypatch.setattr("fetaflow.simulation.newcomers_only._FIRST_SPAN", 1)
    assert ff.grow(formula, **settings, seed=0).target.tolist() == whole.target.tolist()


@pytest.mark.parametrize("exponent", [0.4, 1.2])
def test_a_long_growth_by_newcomers_is_fitted_by_the_law_that_made_it(exponent):
    history = ff.grow(f"degree**{exponent}", nodes=60_000, outer={"new": {1: 0.6, 4: 0.39, 30: 0.01}}, seed=0)
    (row,) = ff.fit(history, {"new": "degree**..."}).parameters.itertuples()
    assert abs(row.estimate - exponent) < 4 * row.std_error
    assert ff.prepare(history.to_frame()).dropped == {}


@pytest.mark.parametrize(("decay", "truth"), [("age", 300), ("linear_decay", 0.002)])
def test_a_long_growth_by_newcomers_with_decay_is_fitted_by_the_law_that_made_it(decay, truth):
    settings = {"nodes": 20_000, "outer": {"new": {2: 0.5, 3: 0.5}}, "attributes": {"fitness": "uniform"}}
    history = ff.grow(f'degree * attribute("fitness") * {decay}({truth})', **settings, seed=0)
    rows = ff.fit(history, {"new": f'degree**... * attribute("fitness")**... * {decay}'}).parameters
    assert (abs(rows.estimate - [1, 1, truth]) < 4 * rows.std_error).all()


def large_hub(last):
    """A hub with too many neighbours to weigh at once, a few hundred of degree 2 or more; and strangers."""
    rng, leaves = np.random.default_rng(0), MOST_LISTED + 900
    rows = [(0, leaf, 0, "add") for leaf in range(1, leaves)]
    rows += [(one, other, 0, "add") for one, other in rng.integers(leaves - 300, leaves + 100, (700, 2))]
    return with_attributes(ff.prepare(table(rows + last), ties="file"))


@pytest.mark.parametrize("power", [0, 1])
def test_a_large_hub_loses_links_by_the_same_law(power):
    formula = "degree**0.9" + ' * attribute("fitness")' * power
    history = large_hub([(0, 1, 1, "remove")])
    start = history.head(history.warmup)
    graph, law = start.to_networkx(), Counter()
    for node in graph[0]:
        law[graph.degree[node]] += graph.degree[node] ** 0.9 * graph.nodes[node]["fitness"] ** power
    model = {"remove": {"first": "degree_range(1000)", "second": formula}}
    drawn = Counter(graph.degree[max(link)] for link in drawn_links(history, model))
    assert_follows(drawn, {degree: weight / law.total() for degree, weight in law.items()})


def test_matching_draws_a_large_hubs_neighbours_by_their_surplus():
    start = large_hub([])
    degree, graph = start.degrees(), start.to_networkx()
    goal = np.sort(np.where(degree > 2, degree - 1, degree))[::-1]
    goal[0] = 10  # so the hub has nearly all the excess
    law = Counter()
    for node in graph[0]:
        surplus = (degree >= graph.degree[node]).sum() - (goal >= graph.degree[node]).sum()
        law[graph.degree[node]] += surplus if surplus > 0 else 0.01 / (1 - surplus)
    rng = np.random.default_rng(0)
    runner = Runner(
        draft_after(start, np.array([Event.REMOVAL], np.int8), start.nodes, {}),
        ff.Model.parse("degree"),
        rng,
        True,
    )
    runner.run_to(len(start))
    runner.aim_at(goal)
    drawn = Counter(graph.degree[other] for one, other in redrawn(runner, start.names, DRAWS) if one == 0)
    assert drawn.total() > DRAWS / 2
    assert_follows(drawn, {degree: weight / law.total() for degree, weight in law.items()})


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("power", [0, -0.5, 0.3])
def test_a_large_hub_closes_triangles_by_the_same_law(power, directed):
    rng, leaves = np.random.default_rng(0), MOST_LISTED + 200
    rows = [(0, leaf, 0) for leaf in range(1, leaves)]
    middles, strangers = leaves - rng.geometric(0.02, 3000), leaves + rng.geometric(0.2, 3000)
    rows += [(*link[:: rng.choice([1, -1])], 0) for link in zip(middles, strangers, strict=True)]
    history = ff.prepare(table([*rows, (1, 2, 1)]), ties="file", directed=directed)
    graph, law = history.head(history.warmup).to_networkx(), Counter()
    for middle in graph[0]:
        law.update({node: graph.degree[middle] ** power for node in graph[middle] if node >= leaves})
    model = {"first": "degree_range(4000)", "second": f"common_neighbours({power})"}
    drawn = Counter(max(link) for link in drawn_links(history, model))
    assert_follows(drawn, {node: weight / law.total() for node, weight in law.items()})
