"""Ranks, next partners and forecasts, from configs and from the commands on a saved fit."""

import random
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from pipeline.running import computed, decided, rules_run

import fetaflow as ff
from fetaflow.cli import main
from fetaflow.pipeline import cache
from fetaflow.pipeline.compose import compose

DAYS = 400
# A name that is markup, one that is a spreadsheet's formula, and one that looks like a number.
PEOPLE = ["<b>ann</b>", "=bo", "007", *(f"p{n}" for n in range(17))]
FRIEND = dict(zip(PEOPLE, PEOPLE[1:] + PEOPLE[:1], strict=True))
SETTINGS = [
    *("directed=true", "repeats=keep", "tie_orders=0", "growth.replicates=1", "save_fits=true", "ranked=500"),
    *(
        "models={habit: exp(log1p(partner_count))}",
        "predict={nodes: ['<b>ann</b>', '007'], top: 2}",
        "forecast=100 days",
    ),
]


def write_log(path, days):
    """Three messages a day. Each person writes to one friend 70% of the time, and else to anyone."""
    rng, rows = random.Random(0), []
    for time in pd.date_range("2020-01-01", periods=3 * days, freq="8h"):
        sender = rng.choice(PEOPLE)
        anyone = rng.choice([own for own in PEOPLE if own != sender])
        rows.append((sender, FRIEND[sender] if rng.random() < 0.7 else anyone, time))
    pd.DataFrame(rows, columns=["from", "to", "sent"]).to_csv(path, index=False)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The folder, the tables, and the page. The fits are in the folder."""
    folder = tmp_path_factory.mktemp("predictions")
    with chdir(folder):
        write_log("log.csv", DAYS)
        tables = computed(*SETTINGS, file="log.csv", report=True)
        entries = decided(compose("default", SETTINGS, file=Path("log.csv"))).entries
        files = dict(file for entry in entries for file in cache.files(entry))
    for name in files:
        if name.startswith("fits/"):
            (folder / Path(name).name).write_bytes(files[name])
    return folder, tables, files["report.html"].decode()


def test_the_friend_is_ranked_first_and_predicted(study):
    _, tables, page = study
    ranks = tables["ranks"]
    to_friend = ranks["source"].map(FRIEND) == ranks["target"]
    assert len(ranks) == 240
    assert ((ranks["rank"] == 1) == to_friend).all()
    mrr = tables["rank_scores"].query("model == 'habit'").set_index("order")["mrr"]
    assert mrr["model"] == pytest.approx((1 / ranks["rank"]).mean())
    assert mrr["chance"] == pytest.approx(sum(1 / place for place in range(1, 20)) / 19)
    assert mrr["chance"] < mrr["last partner"] < mrr["model"]
    first = tables["predictions"].groupby("node").first()
    assert first["partner"].to_dict() == {name: FRIEND[name] for name in ("<b>ann</b>", "007")}
    assert first["probability"].between(0.55, 0.9).all()
    assert "&lt;b&gt;ann" in page
    assert "<b>ann" not in page
    assert "Finding the next link" in page


def test_the_forecast_keeps_the_pace_over_the_holdout_and_beyond(study):
    _, tables, page = study
    events = tables["forecast"].query("statistic == 'events'").set_index("of")
    assert events["actual"]["holdout"] == events["now"]["future"] == 3 * DAYS
    assert events["forecast"].to_dict() == pytest.approx({"holdout": 1200, "future": 1500}, rel=0.04)
    assert set(tables["forecast_degrees"]["node"]) == set(PEOPLE)
    assert "the network gained" in page
    assert "to 2021-05-14, the network is forecast to gain" in page


def test_the_commands_give_a_saved_fit_the_answers_of_its_run(study, tmp_path, capsys):
    folder, tables, _ = study
    fit = str(folder / "log-habit.zip")
    assert len(ff.load(fit).parameters) == len(tables["parameters"].query("model == 'habit'")) > 0
    with chdir(tmp_path):
        main(["rank", fit, "--out", "ranks.csv"])
        assert pd.read_csv("ranks.csv")["rank"].tolist() == tables["ranks"]["rank"].tolist()
        assert "last partner" in capsys.readouterr().out
        main(["predict", fit, "<b>ann</b>", "--top", "1", "--out", "next.csv"])
        assert pd.read_csv("next.csv")["partner"].tolist() == ["'=bo"]
        main(["forecast", fit, "--until", "100 days", "--replicates", "3"])
        assert "to 2021-05-14" in capsys.readouterr().out


def test_newer_links_are_ranked_from_where_the_fit_ended(study, tmp_path):
    with chdir(tmp_path):
        write_log("newer.csv", DAYS + 50)
        main(["rank", str(study[0] / "log-habit.zip"), "--data", "newer.csv", "--out", "ranks.csv"])
        assert len(pd.read_csv("ranks.csv")) == 240 + 3 * 50


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["predict", "log-habit.zip", "nobody"], "There is no node 'nobody'"),
        (["predict", "log-habit.zip", "--out", "log.csv"], "log.csv is there already"),
        (["predict", "log-habit.zip", "--data", "lost.csv"], "lost.csv"),
        (["rank", "log-habit.zip", "--holdout", "0.5"], "has seen links"),
        (["rank", "log.csv"], "log.csv"),
        (["forecast", "log-habit.zip", "--until", "2020-02-01"], "leaves nothing to forecast"),
    ],
)
def test_a_bad_question_gets_a_message(study, words, message):
    with chdir(study[0]), pytest.raises(SystemExit, match=message):
        main(words)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("predict=nobody", "There is no node 'nobody'"),
        ("predict=[[p1, p2]]", "no history of groups"),
        ("forecast=2019-01-01", "leaves nothing to forecast"),
        ("forecast=soon", "soon"),
    ],
)
def test_a_bad_question_stops_a_run_before_any_fit(tmp_path, setting, message):
    with chdir(tmp_path):
        write_log("log.csv", 10)
        with pytest.raises(ff.FetaflowError, match=message):
            computed(setting, file="log.csv")
        assert rules_run(tmp_path, {}) == ["read_events"]
