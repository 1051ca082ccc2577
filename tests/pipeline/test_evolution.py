from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pipeline.running import BARE, computed, fetaflow, table

import fetaflow as ff

SHORT = ["evolution.steps=40", "evolution.add=50", "evolution.delete=50", "evolution.seeds=1"]
RANGES = {  # of KS over five seeds, from a separate implementation of the paper
    ("barabasi_albert", "inverse"): (0.43, 0.45),
    ("barabasi_albert", "preferential"): (0.26, 0.27),
    ("bianconi_barabasi", "inverse"): (0.52, 0.53),
    ("bianconi_barabasi", "preferential"): (0.29, 0.30),
    ("relevance", "inverse"): (0.59, 0.60),
    ("relevance", "preferential"): (0.51, 0.52),
}


@pytest.mark.slow
def test_the_decay_experiment_is_the_papers(here):
    tables = computed("evolution.seeds=1", "evolution.points=1", experiment="decay", file=None)
    end = tables["evolution"].query("step == 300")
    assert set(end.nodes) == {10_000}
    assert end.dataset.tolist() == end.base.tolist()
    ks = end[end.variant == ""].set_index(["base", "deletion"]).ks
    assert len(ks) == 12
    for run, (low, high) in RANGES.items():
        assert low - 0.015 < ks[run] < high + 0.015  # three times a seed's spread
    assert (ks[:, "matching"] <= 0.02).all()
    drifting = end[(end.variant != "") & (end.deletion == "preferential")]
    assert drifting.ks.nunique() == 4
    assert (drifting.max_degree < 60).all()  # no drift keeps the hubs
    assert set(
        tables["evolution_degrees"].groupby(["base", "variant", "deletion", "step"])["count"].sum()
    ) == {10_000}


def test_a_real_network_evolves_as_through_the_api_with_fitness_from_a_file(here):
    pd.DataFrame({"node": [f"n{n}" for n in range(60)], "fitness": range(1, 61)}).to_csv(
        "fit.csv", index=False
    )
    model = 'degree * attribute("fitness")'
    own = [f"evolution.model={model}", "evolution.fitness=fit.csv", "evolution.deletion=inverse"]
    rows = computed(*BARE, *SHORT, *own, "evolution.beta=5", "evolution.arrivals=1")["evolution"]
    evolved = ff.evolve(
        ff.prepare(ff.read("edges.csv")),
        model,
        steps=40,
        add=50,
        delete=50,
        deletion="inverse",
        beta=5,
        arrivals=1,
        attributes={"fitness": "fit.csv"},
        seed=np.random.SeedSequence(rows.seed[0]).spawn(2)[1],
    )
    expected = ff.evolution_statistics(evolved)
    pd.testing.assert_frame_equal(rows[list(expected)], expected)
    assert rows[["dataset", "base", "variant"]].iloc[0].tolist() == ["edges", "edges", ""]


@pytest.mark.parametrize(
    "target", ["{distribution: poisson, mu: 4}", "{3: 1, 4: 2, 5: 1}", "even.csv", "even"]
)
def test_matching_steers_a_grown_base_to_each_kind_of_target(here, target):
    ff.grow("random", nodes=300, outer={"new": 1, "inner": 1}, seed=1).write("even.csv")
    settings = ["evolution.bases={hubs: {nodes: 300, links: 2}}", f"evolution.target={target}"]
    rows = computed(*BARE, *SHORT, *settings, file="even.csv" if target == "even" else None)["evolution"]
    assert rows.ks_target.iloc[0] > 0.15
    assert rows.ks_target.iloc[-1] < 0.05


def test_a_run_with_no_dataset_writes_a_report_and_snapshots(tmp_path):
    settings = ["evolution.bases={small: {nodes: 100}}", "evolution.points=2", "export=csv"]
    fetaflow(tmp_path, "run", "--out", "out", *SHORT, *settings)
    out = tmp_path / "out"
    rows = table(out, "snapshots").merge(table(out, "evolution"))
    assert rows.step.tolist() == [0, 20, 40]
    for row in rows.itertuples():
        degrees = pd.read_csv(out / row.file).stack().value_counts()
        assert (degrees.sum() / 2, degrees.max()) == (row.links, row.max_degree)
    assert table(out, "scores").empty
    assert "matching" in Path(out, "report.html").read_text()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("evolution.variants={a: {bases: edgs}}", "Did you mean 'edges'"),
        ("evolution.bases={a: {dataset: enron}}", "list 'enron' in datasets too"),
        ("evolution.fitness=unifrom", "Give a file, or one of: uniform"),
    ],
)
def test_a_wrong_name_is_refused_before_any_job(here, setting, message):
    with pytest.raises(ff.FetaflowError, match=message):
        computed(setting)
    assert not Path(".fetaflow").exists()


@pytest.mark.slow
def test_the_as_experiment_scores_each_deletion_rule(shared_data, here):
    tables = computed(
        "growth=none", "tie_orders=0", "models.searched=random", experiment="as_removals", file=None
    )
    assert tables["datasets"].remove.item() == 2137
    scores = tables["scores"].set_index(["operation", "model"])
    rules = scores.deviance["remove"][["uniform", "preferential", "inverse"]]
    assert rules.nunique() == 3
    assert scores.deviance["remove", "all_three"] <= rules.min()
    assert set(tables["holdout_scores"].query("impossible > 0").model) == {"degree"}
    assert np.isfinite(tables["comparisons"].ratio).all()
