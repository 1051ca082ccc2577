"""A recording gives the weights and totals that a replay gives, which the oracle's tests vouch for."""

import numpy as np
import pandas as pd
import pytest
from histories import ACTS, events_of_acts, history_of_acts, random_history

import fetaflow as ff
from fetaflow.likelihood import Choices, replays
from fetaflow.likelihood.probabilities import choice_table
from fetaflow.models.parser import parse_formula

TERMS = [
    "recency(4)",
    "degree**0.5 * recency(0.5)",
    "activity(5, 0.75)",
    "degree_range(3, 5) * activity(2, 2)",
]
BY_ARRIVAL = ["rank(0.5)", "degree * age(3)"]


@pytest.fixture
def played(monkeypatch):
    """For each term that is given a recording, whether it was scored from that."""
    found, totals = [], replays.recorded_totals
    monkeypatch.setattr("fetaflow.likelihood.recordings._FEWEST_ROWS", 0)
    monkeypatch.setattr("fetaflow.likelihood.recordings._SIZE_A_ROW", 1000)
    monkeypatch.setattr(replays, "recorded_totals", lambda *given: found.append(totals(*given)) or found[-1])
    return found


def assert_as_replayed(history, texts, most):
    texts = texts + ["in_degree * out_degree**-1 * recency(9)"] * history.directed
    terms = [parse_formula(text).terms[0] for text in texts]
    whole, sample = Choices(history), Choices(history, most)
    for operation in ("new", "inner"):
        columns = np.isin(whole.sets[operation].rows, sample.sets[operation].rows)
        expected = choice_table(whole, operation, terms)
        for term, found in choice_table(sample, operation, terms, often=True).items():
            np.testing.assert_allclose(found, expected[term][:, columns], rtol=1e-12, err_msg=str(term))


@pytest.mark.parametrize("most", [6, 1000])
@pytest.mark.parametrize("acts", ACTS)
def test_each_kind_of_act(played, acts, most):
    for seed in range(3):
        assert_as_replayed(history_of_acts(acts, seed), TERMS + BY_ARRIVAL, most)
    assert np.mean([own is not None for own in played]) > 0.7


@pytest.mark.parametrize("acts", ["link, directed, keep", "source, undirected, drop"])
def test_nodes_that_are_there_before_their_links(played, acts):
    assert_as_replayed(ff.prepare(events_of_acts(acts, 0), **ACTS[acts], present="always"), TERMS, 1000)
    assert any(own is not None for own in played)


def test_a_decay_over_many_epochs(played):
    history = ff.grow("degree", nodes=2000, outer={"new": 1, "inner": 1}, seed=0)
    assert_as_replayed(history, ["recency(2)", "degree * age(1)", "activity(3, 0.75)"], 200)
    assert played
    assert all(own is not None for own in played)


def test_a_total_that_cancels_is_left_to_the_replay(played):
    """A hub links to all but the two oldest nodes, whose weights are long gone."""
    links = [
        (0, 1),
        *((node + 1, node) for node in range(1, 200)),
        *((200, node) for node in range(198, -1, -1)),
    ]
    history = ff.prepare(pd.DataFrame(links, columns=["source", "target"]).assign(time=range(len(links))))
    assert_as_replayed(history, ["recency(1)"], 1000)
    assert any(own is None for own in played)


def test_a_history_with_removals_is_replayed(played):
    assert_as_replayed(random_history("churn", 0), TERMS, 1000)
    assert not played
