import numpy as np
import pandas as pd
import pytest
from histories import random_history

import fetaflow as ff
from fetaflow.fitting.fits import holdout_start
from fetaflow.likelihood.scores import logs_by_operation
from fetaflow.searching.tuning import Tuner

OUTER = {"new": {1: 0.5, 3: 0.5}, "inner": 1}
PAPERS = "random + degree + pfp + singleton + doubleton + triangle"


def terms(fit):
    return {key: set(map(str, formula.terms)) for key, formula in fit.asked.formulas.items()}


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        ("random", {"random"}),
        ("degree", {"degree"}),
        ("0.7*degree + 0.3*singleton", {"degree", "singleton"}),
        ("degree**0.5", {"degree**..."}),
        ("0.6*degree + 0.4*recency(50)", {"degree", "recency"}),
        ("degree * age(300)", {"degree * age"}),
        ("0.5*activity(200) + 0.5*random", {"activity", "random"}),
    ],
)
def test_the_terms_that_grew_a_history_are_recovered(truth, expected):
    found = ff.search(ff.grow(truth, nodes=8000, outer=OUTER, seed=0))
    assert terms(found) == {"new": expected, "inner": expected}


@pytest.mark.parametrize("seed", range(3))
def test_a_power_of_degree_is_not_taken_for_pfp(seed):
    history = ff.grow("degree**1.1", nodes=8000, outer={"new": 2, "inner": 1}, seed=seed)
    assert terms(ff.search(history)) == {"new": {"degree**..."}, "inner": {"degree**..."}}


def test_a_term_that_only_acts_as_random_is_not_taken_for_it():
    history = ff.grow("0.5*degree + 0.5*random", nodes=5000, outer={"new": 3, "inner": 1}, seed=0)
    assert terms(ff.search(history)) == {"new": {"degree", "random"}, "inner": {"degree", "random"}}


def test_a_kind_of_choice_that_first_occurs_in_the_holdout_is_not_impossible():
    start = ff.grow("degree", nodes=2000, outer={"new": 1}, seed=0)
    events = ff.evolve(start, steps=20, add=100, delete=100, deletion="uniform", arrivals=20, links=1, seed=0)
    isolated = int(events.degrees().argmin())
    surprise = pd.DataFrame({"source": [-1], "target": [isolated], "time": [10**9], "action": ["add"]})
    found = ff.search(ff.prepare(pd.concat([events.to_frame(), surprise]), ties="file"), holdout=0.01)
    assert events.degrees()[isolated] == 0
    assert found.holdout_scores.impossible["overall"] == 0


@pytest.mark.filterwarnings("error")
def test_every_short_length_leaves_links_for_validation():
    history = ff.grow("degree", nodes=110, outer={"new": 1}, seed=0)
    for length in (21, 26, 51, 101):
        assert ff.search(history.head(length)).candidates["gain"].notna().all()


def test_bursts_in_a_small_network_are_found(shared_data):
    found = ff.search(ff.prepare(ff.read(shared_data / "ia-enron-employees.edges")), holdout=0.2)
    assert found.mechanisms.set_index("mechanism").lower["recent activity"] > 1


def test_first_and_second_choices_are_told_apart():
    truth = {"new": "degree", "first": "random", "second": "0.5*degree + 0.5*common_neighbours"}
    found = ff.search(ff.grow(truth, nodes=8000, outer=OUTER, seed=0))
    assert terms(found) == {
        "new": {"degree"},
        "inner.first": {"random"},
        "inner.second": {"degree", "common_neighbours"},
    }
    assert set(found.mechanisms.query("lower > 1").mechanism) == {"degree", "shared neighbours"}
    assert found.candidates["accepted"].any()
    assert not found.candidates["accepted"].all()


def test_homophily_is_found_where_nodes_have_attributes():
    land = {"land": np.random.default_rng(0).choice(list("abcd"), 5000)}
    history = ff.grow('0.5*degree + 0.5*same("land")', nodes=5000, outer={"new": 2}, attributes=land, seed=0)
    assert terms(ff.search(history))["new"] == {"degree", 'same("land")'}


@pytest.mark.parametrize("acts", ["link", "source"])
@pytest.mark.slow
def test_held_out_links_do_not_reach_the_search(demo_data, acts):
    events = ff.prepare(ff.read(demo_data / "collegemsg" / "collegemsg.csv.gz")).to_frame()
    cut = holdout_start(ff.prepare(events, ties="file", acts=acts), 0.2)
    assert cut == pytest.approx(0.8 * len(events), abs=30)
    changed = events.copy()
    changed.loc[cut:, "source"] = "stranger " + events.source[cut:]
    changed.loc[cut:, "target"] = "other " + events.target[cut:]
    one, other = (
        ff.search(ff.prepare(table, ties="file", acts=acts), holdout=0.2) for table in (events, changed)
    )
    assert one.model == other.model
    pd.testing.assert_frame_equal(one.parameters, other.parameters, check_exact=True)
    pd.testing.assert_frame_equal(one.candidates, other.candidates, check_exact=True)
    assert one.holdout_scores.c0["overall"] != other.holdout_scores.c0["overall"]


def test_tuning_scores_its_formulas_as_the_engine_does():
    truth = {"new": "degree", "first": "random", "second": "degree**1.2", "second.10+": "degree**-1"}
    choices = ff.extract_choices(ff.grow(truth, nodes=3000, outer={"new": 1, "inner": 5}, seed=0))
    start = ff.Model.parse("0.5*degree + 0.5*recency(2000)")
    tuner = Tuner(choices, "inner", start)
    tuned = tuner.run().sum()
    exact, plain = (
        logs_by_operation(choices, model, ["inner"])["inner"].sum()
        for model in (ff.Model.parse(tuner.formulas()), start)
    )
    assert exact - plain == pytest.approx(tuned - plain, rel=0.01)  # the formulas are rounded and pruned
    assert exact > plain + 1000


@pytest.mark.parametrize("name", ["out.opsahl-ucsocial", "soc-sign-bitcoinalpha.csv"])
@pytest.mark.slow
def test_real_networks_are_predicted_far_better_than_by_the_papers_components(shared_data, name):
    events = ff.read(shared_data / name)
    history = ff.prepare(events)
    found, papers = ff.search(history, holdout=0.2), ff.fit(history, PAPERS, holdout=0.2)
    assert found.holdout_scores.c0["overall"] > 3 * papers.holdout_scores.c0["overall"]
    assert ff.evaluate(history, str(found.model)).impossible["overall"] == 0
    assert "reciprocal" in str(ff.search(ff.prepare(events, directed=True)).model)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", ["sparse", "islands", "star", "dense", "tree", "churn", "timeless"])
@pytest.mark.filterwarnings("error")
def test_a_search_of_an_awkward_history_does_no_worse_than_random(shape, directed):
    history = random_history(shape, 1, directed, rows=150)
    found = ff.search(history)
    assert found.scores.c0["overall"] >= 1 - 1e-9
    assert (found.mechanisms.ratio > 0).all()
    assert len(ff.grow(found.model, like=history, seed=0)) == len(history)
