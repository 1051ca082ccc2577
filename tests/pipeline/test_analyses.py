"""Holdouts, the search, direction, attributes, fitness and change over time, from configs to tables."""

from pathlib import Path

import pandas as pd
import pytest
from pipeline.running import BARE, computed

import fetaflow as ff


def saved(model, nodes=600, **options):
    ff.grow(model, nodes=nodes, outer={"new": 2, "inner": 1}, seed=1, **options).write("edges.csv")
    return ff.read("edges.csv")


def of_model(table, name):
    return table[table.model == name].reset_index(drop=True)


def overall(table):
    return table[table.operation == "overall"].set_index("model")


def test_held_out_tables_hold_what_the_api_gives(here):
    history = ff.prepare(saved("0.5*degree + 0.5*recency(20)"))
    tables = computed("models=[searched, fitness]", "growth.replicates=1", "tie_orders=1")
    search, fitness = ff.search(history, 0.2), ff.fit_fitness(history, 0.2)
    for name, fit in {"searched": search, "fitness": fitness}.items():
        assert overall(tables["scores"]).formula[name] == str(fit.model)
        assert of_model(tables["holdout_scores"], name).c0.tolist() == pytest.approx(
            fit.holdout_scores.c0.tolist()
        )
        assert of_model(tables["statistics"], name).links.item() == history.links
    assert tables["datasets"].holdout.item() == 0.2
    assert tables["mechanisms"].mechanism[0] == "recent activity"
    assert tables["candidates"].formula.tolist() == search.candidates.model.tolist()
    assert tables["fitness"][["rank", "node"]].iloc[0].tolist() == [1, fitness.fitness.node[0]]
    calibration = ff.calibration(history, search.model, 0.2)
    pd.testing.assert_frame_equal(of_model(tables["calibration"], "searched")[list(calibration)], calibration)
    assert set(of_model(tables["tie_orders"], "searched").parameter) == {"c0"}

    comparisons, c0 = (
        tables["comparisons"].set_index(["model", "against"]),
        overall(tables["holdout_scores"]).c0,
    )
    assert set(tables["comparisons"].against) == {"random", "degree", "searched"}
    assert comparisons.ratio.tolist() == pytest.approx(
        [c0[one] / c0[other] for one, other in comparisons.index]
    )
    expected = ff.compare(history, {"degree": "degree", "searched": search.model}, holdout=0.2)
    assert comparisons.lower["searched", "degree"] == pytest.approx(expected.lower.item())


@pytest.mark.parametrize(("rows", "directed", "holdout"), [(4, False, 0), (20, True, 0), (70, False, 0.2)])
def test_a_small_file_gives_a_report(here, rows, directed, holdout):
    lines = Path("edges.csv").read_text().splitlines()
    Path("edges.csv").write_text("\n".join(lines[: rows + 1]))
    settings = ["models=[pfp, mixture, fitness, searched]", "growth.replicates=1", "tie_orders=1"]
    tables = computed(*settings, f"directed={directed}", report=True)
    assert tables["datasets"].holdout.item() == holdout
    assert ("holdout_scores" in tables) == bool(holdout)
    assert len(overall(tables["scores"])) == 6


def test_a_large_history_keeps_its_scores_and_gets_one_replicate_unless_more_are_asked_for(here):
    saved("degree", nodes=100)
    usual, large = (computed("models=[pfp]", "changes=pfp", *more) for more in ([], ["large=100"]))
    skipped = {"tie_orders", "glm", "profiles", "calibration", "attachment_curve", "windows", "periods"}
    skipped |= {"term_tests", "rank_scores", "forecast", "forecast_counts"}
    assert usual.keys() - large.keys() == skipped
    pd.testing.assert_frame_equal(usual["scores"], large["scores"])
    asked = computed("models=[]", "large=100", "growth.replicates=3")
    assert [tables["statistics"].replicate.max() for tables in (usual, large, asked)] == [5, 1, 3]


def test_the_mixture_of_a_directed_network_finds_returned_links(here):
    saved({"new": "degree", "first": "degree", "second": "0.5*reciprocal + 0.5*random"}, directed=True)
    tables = computed("directed=true", "models=[mixture]", "growth.replicates=1", "tie_orders=0")
    weight = tables["parameters"].query("term == 'reciprocal'").iloc[0]
    assert weight["lower"] < 0.5 < weight["upper"]
    assert tables["datasets"].directed.item()
    assert tables["statistics"].reciprocity.notna().all()


def test_attributes_reach_the_fit_by_the_nodes_names(here):
    teams = {node: "ab"[node % 3 == 0] for node in range(600)}
    saved('0.7*same("team") + 0.3*random', attributes={"team": teams})
    pd.Series(teams, name="team").rename_axis("node").iloc[::-1].to_csv("nodes.csv")
    tables = computed(
        "attributes=nodes.csv",
        "models=[alike: {new: 'same(\"team\") + random', inner: random}]",
        "growth=none",
    )
    weight = of_model(tables["parameters"], "alike").iloc[0]
    assert weight["lower"] < 0.7 < weight["upper"]
    assert tables["datasets"].attributes.item() == "team"


def test_a_switch_is_found_and_a_model_that_knows_it_scores_best(here):
    saved("degree; from 1000: random", nodes=1000)
    settings = ["changes=degree + random", "holdout=0", "growth.replicates=1", "tie_orders=0"]
    tables = computed("model=degree; from 1000: random", *settings)
    assert tables["change_points"].time.tolist() == [pytest.approx(1000, abs=100)]
    assert set(tables["windows"].formula) == set(tables["periods"].formula) == {"degree + random"}
    assert overall(tables["scores"]).c0.idxmax() == "degree; from 1000: random"
    assert "windows" not in computed(*BARE)  # there is no search
    assert "windows" not in computed(*BARE, "models=[searched]", "changes=null")


@pytest.mark.parametrize(
    ("truth", "times"), [("degree * age(500)", []), ("degree; from 3000: random", [3000])]
)
@pytest.mark.slow
def test_by_default_changes_are_looked_for_in_the_searched_rule(here, truth, times):
    saved(truth, nodes=3000)
    tables = computed(*BARE, "models=[searched]", report=True)
    assert set(tables["windows"].formula) == {"searched"}
    assert list(tables.get("change_points", {"time": []})["time"]) == pytest.approx(times, abs=300)
