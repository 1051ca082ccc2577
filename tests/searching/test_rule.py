import numpy as np
import pandas as pd
import pytest

import fetaflow as ff

OUTER = {"new": {1: 0.5, 3: 0.5}, "inner": 1}


def log_c0(history, model):
    return np.log(ff.evaluate(history, model).c0["overall"])


@pytest.fixture(scope="module")
def best(shared_data):
    return ff.search(ff.prepare(ff.read(shared_data / "soc-sign-bitcoinalpha.csv")), holdout=0.2)


@pytest.mark.slow
def test_a_real_networks_rule_is_short_has_intervals_and_keeps_the_gain(best):
    numbers = best.rule.parameters
    assert len(numbers) <= 15 < len(best.parameters)
    assert ((numbers.lower < numbers.estimate) & (numbers.estimate < numbers.upper)).all()
    assert np.log(best.rule.holdout_scores.c0["overall"]) > 0.95 * np.log(best.holdout_scores.c0["overall"])


def test_each_row_of_the_rules_scores_as_its_formula_does(best):
    rules = best.rules
    assert (rules.parameters.iloc[0], rules.role.iloc[-1]) == (0, "full")
    assert rules.formula[rules.role == "rule"].tolist() == [str(best.rule.model)]
    whole = log_c0(best.held_out, best.model)
    for row in rules.iloc[[0, 3, -2]].itertuples():
        assert np.log(row.c0) == pytest.approx(log_c0(best.training, row.formula))
        assert row.holdout_kept == pytest.approx(log_c0(best.held_out, row.formula) / whole)


@pytest.mark.parametrize(
    ("truth", "asked"),
    [
        ("random", "random"),
        ("activity(3000)", "activity"),  # the search itself stops at degree * age
        ("0.5*age(50) + 0.5*degree", "age + degree"),  # where the search may take degree_capped(100)
        # The second term holds little of the gain, but is surely there.
        ("0.9*degree + 0.1*singleton", "degree + singleton"),
        (
            {"new": "degree * age(300)", "first": "random", "second": "0.5*degree + 0.5*common_neighbours"},
            "new: degree * age; inner.first: random; inner.second: degree + common_neighbours",
        ),
    ],
)
def test_the_rule_of_a_short_formula_is_that_formula(truth, asked):
    best = ff.search(ff.grow(truth, nodes=2500, outer=OUTER, seed=0))
    assert terms(best.rule.asked) == terms(ff.Model.parse(asked))
    assert best.rules.holdout_c0.isna().all()


def terms(model):
    return {key: set(formula.terms) for key, formula in model.formulas.items()}


def test_held_out_links_do_not_reach_the_rule_and_it_is_saved(tmp_path):
    events = ff.grow("0.6*degree + 0.4*recency(30)", nodes=700, outer={"new": 2}, seed=0).to_frame()
    changed = events.assign(
        target=np.where(
            events.index < 0.85 * len(events), events.target, events.source - 1 - events.index % 2
        )
    )
    one, other = (ff.search(ff.prepare(own, acts="link", ties="file"), 0.2) for own in (events, changed))
    assert one.rule.model == other.rule.model
    assert one.rule.holdout_scores.c0["overall"] != other.rule.holdout_scores.c0["overall"]
    assert list(one.rule.model.formulas.values()) == [one.rule.model.formulas["new"]] * 2
    table = one.rules
    one.save(tmp_path / "best")
    again = ff.load(tmp_path / "best")
    assert vars(again)["rule"].model == one.rule.model
    pd.testing.assert_frame_equal(again.rules, table)


def test_degree_that_hides_in_activity_shows_when_it_is_alone():
    history = ff.grow("activity(500)", nodes=1500, outer=OUTER, seed=0)
    found = ff.search(history).mechanisms.set_index("mechanism")
    assert found.lower["degree"] <= 1.001
    assert np.log(found.alone["degree"]) > 0.95 * log_c0(history, "degree") > 0.1
    assert np.log(found.alone["recent activity"]) == pytest.approx(log_c0(history, "activity(500)"), rel=0.02)


def test_one_surprise_among_the_held_out_links_makes_no_mechanism_indispensable():
    """Papers cite 20 classics, half the time one of the three cited last. One cites its forerunner."""
    rng = np.random.default_rng(0)
    links = [(classic, (classic + 1) % 20) for classic in range(20)]
    for paper in range(20, 3000):
        links.append((paper, links[-rng.integers(1, 4)][1] if rng.random() < 0.5 else rng.integers(20)))
    events = pd.DataFrame([*links, (3000, 2999)], columns=["source", "target"]).assign(time=range(3001))
    history = ff.prepare(events, directed=True, warmup={"links": 20})
    found = ff.search(history, holdout=0.2)
    assert len(found.mechanisms) > 1
    assert np.isfinite(found.mechanisms.drop(columns="mechanism")).all(axis=None)
    assert found.rule.holdout_scores.c0["overall"] > 1
    assert found.mechanisms.set_index("mechanism").ratio["recent activity"] < 3
