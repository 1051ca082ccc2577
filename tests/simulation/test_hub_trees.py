"""A hub that is linked to nearly all the weight draws from a tree of its own, by the same law."""

from collections import Counter

import act_oracle
import numba
import numpy as np
import oracle
import pytest
from histories import table, with_attributes
from simulation.test_law import assert_follows

import fetaflow as ff
from fetaflow.simulation import runner
from fetaflow.simulation.kernels.hub_trees import blank_hub_trees
from fetaflow.simulation.probing import prober

DRAWS = 5 if numba.config.DISABLE_JIT else 300
FORMULAS = [
    "degree**3",
    "activity(1, 2) * degree",
    "recency(0.5) * degree",  # which passes into a new epoch
    "triangle",
    'degree * attribute("fitness") * linear_decay(0.07, floor=0.1)',
]


def churning_hubs(directed, **rules):
    """Three hubs take up most newcomers, and gain and lose links, as do the others among themselves."""
    rng, rows, links = np.random.default_rng(0), [], set()

    def toggle(*link):
        key = link if directed else frozenset(link)
        rows.append((*link, len(rows) // 2, "remove" if key in links else "add"))
        links.symmetric_difference_update({key})

    for link in [(1, 0), (2, 0), (2, 1)]:
        toggle(*link)
    for node in range(3, 40):
        toggle(node, node - 1)
        for hub in np.flatnonzero(rng.random(3) < 0.6).tolist():
            toggle(hub, node)
        toggle(hub := int(rng.integers(3)), int(rng.integers(hub + 1, node + 1)))
        toggle(node, int(rng.integers(node)))
    return with_attributes(ff.prepare(table(rows), directed=directed, **rules))


def assert_hubs_follow(history, formula, trees, monkeypatch):
    def eager(nodes, terms, _):
        blank = blank_hub_trees(nodes, terms, trees)
        blank.hubs["tries"] = 10**6  # as if every chooser had long been rejecting
        return blank

    monkeypatch.setattr(runner, "blank_hub_trees", eager)
    choices, names = ff.extract_choices(history), history.names.tolist()
    growth = prober(choices, ff.Model.parse(formula), np.random.default_rng(0), ["inner"])
    probes, seen, expected = growth.probe(DRAWS), Counter(), Counter()
    assert (growth._network.hub_trees.owners["node"] >= 0).any()
    rows = np.sort(np.concatenate([sets.rows for sets in choices.sets.values()]))
    for (state, operation, orders), row in zip(act_oracle.walk(history), rows.tolist(), strict=True):
        for order, own in enumerate(orders if operation == "inner" else []):
            if own[-1][3] is not None:  # it has a chooser
                law = act_oracle.law(oracle.everywhere((1, oracle.RULES[formula])), state, own[-1])
                expected.update({(row, order, node): chance for node, chance in law.items()})
                seen.update((row, order, names[node]) for node in probes[:, len(probes[0]) // 2 + order, row])
    total = expected.total()
    assert_follows(seen, {cell: chance / total for cell, chance in expected.items()})


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("formula", FORMULAS)
def test_a_hubs_tree_keeps_up_with_links_removals_and_decay(formula, directed, monkeypatch):
    assert_hubs_follow(churning_hubs(directed, acts="link", ties="file"), formula, 100, monkeypatch)


@pytest.mark.parametrize("formula", FORMULAS[:2])
def test_hubs_take_turns_with_too_few_trees_while_newcomers_wait(formula, monkeypatch):
    assert_hubs_follow(churning_hubs(False, acts="link", ties="shuffle"), formula, 2, monkeypatch)


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="too long for plain Python")
def test_a_runaway_growth_is_simple_and_fitted_by_the_law_that_made_it():
    settings = {"nodes": 5000, "outer": {"new": 2, "inner": 2}, "attributes": {"fitness": "lognormal"}}
    history = ff.grow(truth := 'degree * attribute("fitness")**3', **settings, seed=0)
    assert ff.prepare(history.to_frame()).dropped == {}
    model = {"new": truth, "first": truth, "second": 'degree**... * attribute("fitness")**...'}
    rows = ff.fit(history, model).parameters
    assert (abs(rows.estimate - [1, 3]) < 4 * rows.std_error).all()
