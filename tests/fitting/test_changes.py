import numpy as np
import pandas as pd
import pytest

import fetaflow as ff


@pytest.fixture(scope="module")
def switched():
    return ff.grow("degree; from 16667: 0.5*degree + 0.5*random", nodes=33_335, outer={"new": 3}, seed=0)


def test_a_switch_halfway_is_located_within_one_percent(switched):
    found = ff.change_points(switched, "degree + random")
    assert found.changes["change"].tolist() == pytest.approx([50_000], abs=1000)
    assert found.parameters.query("term == 'degree'").estimate.tolist() == pytest.approx([1, 0.5], abs=0.03)


def test_histories_without_a_switch_show_none():
    models = ["degree", "0.5*degree + 0.5*random"] * 10
    histories = (
        ff.grow(model, nodes=33_335, outer={"new": 3}, seed=seed) for seed, model in enumerate(models)
    )
    assert sum(len(ff.change_points(history, "degree + random").changes) for history in histories) <= 1


def test_two_changes_of_a_shape_are_found_among_dates():
    grown = ff.grow(
        "degree; from 4000: degree**0.2; from 7000: degree", nodes=6000, outer={"new": 1, "inner": 1}, seed=0
    )
    events = grown.to_frame()
    events["time"] = pd.Timestamp("2001-01-01") + pd.to_timedelta(events["time"], "h")
    history = ff.prepare(events)
    found = ff.change_points(history, "degree**...")
    assert found.changes["change"].tolist() == pytest.approx([4000, 7000], abs=120)
    assert ff.evaluate(history, str(found.model)).deviance.tolist() == found.scores.deviance.tolist()
    assert len(ff.grow(found.model, like=history, seed=0)) == len(history)


def test_windows_follow_the_switch(switched):
    rows = ff.windows(switched, "degree + random", count=7).query("term == 'degree'")
    assert rows.estimate.tolist() == pytest.approx([1, 1, 1, 0.75, 0.5, 0.5, 0.5], abs=0.04)


def test_a_model_with_nothing_to_change_is_refused(switched):
    with pytest.raises(ValueError, match="no numbers that could change"):
        ff.change_points(switched, "degree")


@pytest.mark.parametrize(
    "rule", ["degree * age(500)", "degree**0.5", "random", "0.6*degree + 0.4*recency(50)"]
)
def test_a_fixed_rule_gets_no_change_point_by_default(rule):
    for seed in range(2):
        found = ff.change_points(ff.grow(rule, nodes=6000, outer={"new": 2}, seed=seed))
        assert found.changes.empty
        assert found.converged


@pytest.mark.parametrize("later", ["degree**0.5 * age(500)", "0.5*degree * age(500) + 0.5*random", "degree"])
def test_a_real_switch_is_found_by_default_and_no_other(later):
    history = ff.grow(f"degree * age(500); from 3000: {later}", nodes=6000, outer={"new": 2}, seed=0)
    assert ff.change_points(history).changes["time"].tolist() == pytest.approx([3000], abs=150)


@pytest.mark.parametrize(("share", "expected"), [(lambda past: past, []), (lambda past: past > 0.5, [4000])])
def test_a_step_is_a_change_point_and_a_drift_is_none(share, expected):
    """A newcomer takes a uniform node with the chance `share`, and else a link's end."""
    rng, ends = np.random.default_rng(0), [1, 0]
    for node in range(2, 8000):
        ends += [
            node,
            rng.integers(node) if rng.random() < share(node / 8000) else ends[rng.integers(len(ends))],
        ]
    history = ff.prepare(pd.DataFrame({"source": ends[::2], "target": ends[1::2], "time": range(1, 8000)}))
    found = ff.change_points(history, "degree + random")
    assert found.changes["time"].tolist() == pytest.approx(expected, abs=100)


@pytest.mark.parametrize(
    ("fitted", "rule"),
    [
        ("degree", "degree**..."),
        ("random", "random + degree"),
        ("pfp", "pfp"),
        ("degree * age(500)", "degree**... * age"),
        ("0.7*pfp(0.1) + 0.3*random", "pfp(0.1) + random"),
        ("0.999*degree * age(500) + 0.001*random", "0.999*degree**... * age + 0.001*random"),
        ("0.999*singleton + 0.001*random", "singleton + random"),
    ],
)
def test_a_fit_has_its_weights_reopened_or_else_its_shapes(fitted, rule):
    history = ff.grow("degree", nodes=500, outer={"new": 1}, seed=0)
    found = ff.change_points(history, ff.fit(history, fitted), most=0)
    assert str(found.rule) == str(found.asked) == rule


def test_windows_of_a_fit_cover_the_whole_history_and_the_true_numbers():
    history = ff.grow("degree * age(500)", nodes=6000, outer={"new": 2}, seed=0)
    rows = ff.windows(history, ff.fit(history, "degree * age", holdout=0.5), count=5)
    truth = rows["parameter"].map({"exponent of degree": 1, "half_life": 500})
    assert rows["last_change"].max() == len(history)
    assert (abs(rows.estimate - truth) < 4 * rows.std_error).all()


@pytest.mark.parametrize("dated", [False, True])
def test_windows_of_a_duration_hold_the_links_of_their_days(dated):
    events = ff.grow("degree", nodes=302, outer={"new": 1}, seed=0).to_frame()
    days = np.r_[-1, np.arange(200) // 10, 60 + np.arange(100) // 5]  # none from day 20 to day 59
    events["time"] = (
        pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D") if dated else 10**9 + days * 86_400
    )
    history = ff.prepare(events, ties="file", acts="link")
    found = ff.windows(history, "degree**...", duration="20 days")
    assert found[["window", "first_change", "last_change"]].to_numpy().tolist() == [
        [0, 2, 201],
        [1, 102, 201],
        [5, 202, 251],
        [6, 202, 301],
    ]
    with pytest.raises(ff.FetaflowError, match="Make them longer"):
        ff.windows(history, "degree**...", duration="1 minute")
