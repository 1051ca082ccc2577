"""What users of Snakemake and Hydra do, through `snakemake` and through `fetaflow run`."""

import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
import yaml
from pipeline.running import MINE, entries, fetaflow, snakemake, table, to_run

RUN = ["run", "--study", "study", "--out", "out"]


class Snakemake:
    prefix = "results/mine/"

    def __init__(self, folder):
        self.folder = self.working = folder
        self.out = folder / self.prefix

    def __call__(self, *words, settings=(), **options):
        return snakemake(self.folder, *words, "-c1", *MINE, f"overrides={json.dumps(settings)}", **options)

    def composed(self, settings):
        return self("show_config", "--quiet", "all", settings=settings).split("\n", 1)[1]


class Fetaflow:
    prefix = ""

    def __init__(self, folder):
        self.folder = folder
        self.out = self.working = (folder / "results/mine").rename(folder / "out")
        (folder / ".fetaflow").rename(self.out / ".fetaflow")

    def __call__(self, *words, settings=(), **options):
        return fetaflow(self.folder, *RUN, "experiment=mine", *settings, "--", *words, **options)

    def composed(self, settings):
        return fetaflow(self.folder, "run", *settings, "--study", "study", "--cfg")


@pytest.fixture(params=[pytest.param(Snakemake, marks=pytest.mark.slow), Fetaflow])
def start(request, again):
    """Starts Snakemake on the finished study."""
    return request.param(again)


def test_the_dag_names_datasets_and_models_and_an_edited_table_stops_only_a_run(start):
    (start.out / "scores.csv").write_text("edited")
    dag = start("--dag")
    assert re.search(r"read_events\\ndataset: edges", dag)
    assert re.search(r"fit_model\\n[^\"]*model: pfp", dag)
    assert "scores.csv is in the way" in start("--quiet", ok=False)
    assert (start.out / "scores.csv").read_text() == "edited"


def test_the_summary_has_the_results_and_the_intermediates(start):
    files = [line.split("\t")[0] for line in start("--summary").splitlines()]
    assert {f"{start.prefix}{name}" for name in ("scores.csv", "glm.csv")} <= set(files)
    assert any(re.search("/edges/.*/pfp/fit_model-", file) for file in files)


def test_snakemakes_report_holds_the_results(start):
    start("--report", "all.zip")
    with zipfile.ZipFile(start.working / "all.zip") as archive:
        held = {Path(name).name: name for name in archive.namelist()}
        assert archive.read(held["glm.csv"]) == (start.out / "glm.csv").read_bytes()
    assert {file.name for file in (start.out / "figures").iterdir()} <= held.keys()


def test_any_table_is_a_target(start):
    shutil.rmtree(start.out / "figures")
    for path in [*start.out.glob("*.*"), *start.out.glob(".*.json")]:
        if path.is_file():
            path.unlink()
    said = start(f"{start.prefix}glm.csv", f"{start.prefix}evolution.csv", "--keep-going", ok=False)
    assert "no rows for evolution.csv" in said
    assert set(table(start.out, "glm").model) == {"pfp"}


def test_forcerun_reruns_what_follows_and_touch_spares_that(start):
    following = dict.fromkeys(["collect_tables", "write_report", "publish_results"], 1)
    assert to_run(start("-n", "--forcerun", "grow_networks")) == following | {"grow_networks": 3}

    [fit] = (path for path in entries(start.working) if path.name.startswith("fit_model"))
    fit.touch()
    (start.folder / "edges.csv").touch()
    shutil.rmtree(start.working / ".snakemake/metadata", ignore_errors=True)  # which knows it is unchanged
    files = {path: path.stat().st_ino for path in entries(start.working)}
    start("--touch")
    assert min(path.stat().st_mtime for path in fit.with_suffix("").glob("*.zip")) >= fit.stat().st_mtime
    assert "Nothing to be done" in start("--cores", "1")
    assert files == {path: path.stat().st_ino for path in entries(start.working)}


def test_delete_all_output_leaves_only_the_users_files(start):
    (start.out / "figures/mine.png").touch()
    start("--delete-all-output")
    assert not entries(start.working)
    shown = [path for path in start.out.rglob("*") if path.is_file() and "/." not in str(path)]
    assert shown == [start.out / "figures/mine.png"]


def test_what_follows_the_dashes_reaches_snakemake_though_there_is_nothing_to_do(again):
    start = Fetaflow(again)
    assert "Nothing to be done" in start()
    assert "unrecognized arguments: --no-such-flag" in start("--no-such-flag", ok=False)
    assert "before the --" in start("--config", "seed=1", ok=False)
    assert start("--forcerun", "publish_results").endswith(f"Wrote out{os.sep}report.html\n")


HYDRAS = """\
# @package _global_
defaults:
  - override /growth: empirical
datasets: {edges: {path: "${oc.env:DATA}/edges.csv", warmup: {links: 9}, repeats: drop}}
models: [pfp]
description: With the seed ${seed}
"""


def test_hydra_composes_and_its_sweeps_are_one_dag(start, monkeypatch):
    monkeypatch.setenv("DATA", str(start.folder))
    (start.folder / "study/experiment/hydras.yaml").write_text(HYDRAS)
    settings = ["~dataset.warmup", "experiment=hydras", "+growth.replicates=1"]
    config = yaml.safe_load(start.composed([*settings, "seed=7"]))
    assert config["growth"].items() >= {"outer": "empirical", "replicates": 1}.items()
    assert config["description"] == "With the seed 7"
    assert "warmup" not in config["datasets"]["edges"]

    jobs = to_run(start("-n", settings=[*settings, "seed=1,2,3", "tie_orders=range(2)"]))
    assert [jobs.get(rule) for rule in ("read_events", "prepare_history", "fit_model")] == [None, 3, 6]
