"""The workflow as Snakemake runs it. Most tests start from a copy of one finished run."""

import hashlib
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from pipeline.running import (
    MINE,
    SNAKEMAKE,
    entries,
    fetaflow,
    rules_run,
    run,
    snakemake,
    table,
    tables,
    to_run,
    warm,
    write_edges,
)

import fetaflow as ff
from fetaflow.pipeline import PACKAGE, SNAKEFILE, cache, rules, runner
from fetaflow.pipeline.jobs import Plan

RESULTS = "results/mine"
LAST = ["collect_tables", "write_report", "publish_results"]


def rerun(folder, *overrides, **options):
    """Run the study again, and return the rule of each job that ran."""
    before = entries(folder)
    snakemake(folder, "--cores", "2", *MINE, f"overrides={json.dumps(overrides)}", **options)
    return rules_run(folder, before)


def test_the_tables_hold_what_the_api_gives(finished):
    out = finished / RESULTS
    history = ff.prepare(ff.read(finished / "edges.csv"))
    fit = ff.fit(history, "pfp", holdout=0.2)
    scores = table(out, "scores").set_index(["model", "operation"])
    for model, expected in {"degree": ff.fit(history, "degree", holdout=0.2), "pfp": fit}.items():
        assert scores.deviance[model].to_dict() == pytest.approx(expected.scores.deviance.to_dict())
    assert scores.formula["pfp", "overall"] == str(fit.model)
    assert table(out, "parameters").estimate.tolist() == pytest.approx(fit.parameters.estimate.tolist())

    seeds = json.loads((out / "provenance.json").read_text())["growth_seeds"]["0"]
    statistics = table(out, "statistics").set_index(["model", "replicate"])
    networks = {
        ("real", 0): history,
        ("pfp", 2): ff.grow(fit.model, like=history, outer="replay", seed=seeds[1]),
    }
    for row, network in networks.items():
        expected = ff.summarize(network)
        assert statistics.loc[row, expected.index].tolist() == pytest.approx(expected.tolist())

    orders = table(out, "tie_orders").set_index(["model", "tie_seed", "operation", "parameter"]).value
    reordered = ff.prepare(ff.read(finished / "edges.csv"), seed=2)
    assert orders["pfp", 2, "overall", "c0"] == pytest.approx(
        ff.fit(reordered, "pfp", 0.2).scores.c0["overall"]
    )


def test_the_results_say_how_they_were_made(finished):
    provenance = json.loads((finished / RESULTS / "provenance.json").read_text())
    sha256 = hashlib.sha256((finished / "edges.csv").read_bytes()).hexdigest()
    assert provenance["inputs"] == {"edges": {"file": "edges.csv", "sha256": sha256}}
    assert provenance["versions"]["pandas"] == pd.__version__
    config = yaml.safe_load((finished / RESULTS / "config.yaml").read_text())
    assert (config["seed"], config["datasets"]["edges"]["ties"]) == (0, "shuffle")


def test_intermediates_are_data_that_the_api_opens(finished):
    [history] = (finished / cache.WORK).glob("edges/*/prepare_history-*.zip")
    assert ff.load(history).links == table(finished / RESULTS, "datasets").links.item()
    for path in entries(finished):
        with zipfile.ZipFile(path) as archive:
            assert all(re.search(r"^files/|\.(json|parquet)$", name) for name in archive.namelist())


def test_changing_a_model_reruns_only_its_jobs_and_going_back_reruns_none(again, finished):
    other = "models=[other: degree**0.8]"
    assert to_run(snakemake(again, "--dry-run", *MINE, f"overrides={json.dumps([other])}")) == dict.fromkeys(
        ["score_model", "grow_networks", "fit_placebo", "compare_models", "predict_links", *LAST], 1
    )
    assert "Nothing to be done" in snakemake(again, "--cores", "1", *MINE)
    warm(again, other)
    rerun(again, other)
    assert set(table(again / RESULTS, "scores").model) == {"random", "degree", "other"}
    assert list((finished / RESULTS).rglob("*profile*"))
    assert not list((again / RESULTS).rglob("*profile*"))

    assert rerun(again) == []
    assert tables(again / RESULTS) == tables(finished / RESULTS)


def test_an_input_replaced_by_an_older_file_is_read_again(again):
    links = write_edges(again / "edges.csv", nodes=40)
    os.utime(again / "edges.csv", (1e9, 1e9))
    warm(again)
    rerun(again)
    assert table(again / RESULTS, "datasets").links.item() == links


def test_a_changed_setting_is_seen_whatever_the_dates_and_records_and_with_one_file_as_the_target(again):
    shutil.rmtree(again / ".snakemake")
    warm(again, "growth=none")
    for path in (again / RESULTS).iterdir():  # as if unpacked west of where they were packed
        os.utime(path, (time.time() + 3600,) * 2)
    snakemake(again, f"{RESULTS}/scores.csv", "--cores", "2", *MINE, "overrides=[growth=none]")
    assert table(again / RESULTS, "statistics").model.tolist() == ["real"]


def test_a_change_to_the_code_reruns_the_stages_that_use_it(again, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "src/fetaflow", ignore=shutil.ignore_patterns("*.nb?"))
    for name in ("cli.py", "simulation/growth.py"):
        with (copy / name).open("a") as source:
            source.write("# changed\n")
    said = snakemake(again, "--dry-run", *MINE, env=os.environ | {"PYTHONPATH": str(copy.parent)})
    assert {"grow_networks", "publish_results"} <= to_run(said).keys()
    assert not {"read_events", "prepare_history"} & to_run(said).keys()


def test_a_deleted_result_comes_back_and_a_damaged_entry_is_rebuilt(again, finished):
    figure = next((again / RESULTS / "figures").iterdir())
    figure.unlink()
    [report] = (again / cache.WORK).glob("*/write_report-*.zip")
    data = bytearray(report.read_bytes())
    data[len(data) // 2] ^= 1
    report.write_bytes(data)
    assert rerun(again) == ["write_report"]
    assert figure.read_bytes() == (finished / figure.relative_to(again)).read_bytes()


@pytest.mark.slow
def test_a_live_run_refuses_another_and_a_killed_one_is_finished_on_one_core(again, finished):
    for name in (".snakemake", "results", *again.glob(f"{cache.WORK}/edges/*/*/pfp")):
        shutil.rmtree(again / name)
    for path in entries(again):
        if re.search("compare_models|collect_tables", str(path)):
            path.unlink()
    before = len(entries(again))
    command = [*SNAKEMAKE, "--snakefile", SNAKEFILE, "--cores", "1", *MINE]
    with subprocess.Popen(command, cwd=again, stderr=subprocess.DEVNULL, start_new_session=True) as first:
        try:
            while not list(again.glob(f"{cache.WORK}/edges/*/*/pfp/*.zip")) and first.poll() is None:
                time.sleep(0.01)
            os.killpg(first.pid, signal.SIGSTOP)
            assert "Another run is using" in run(command, again, ok=False)
            assert "Another run is using" in fetaflow(again, "cache", "--clear", ok=False)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    assert not (again / RESULTS / "scores.csv").exists()
    run(command, again)
    assert len(entries(again)) == before + 5
    assert tables(again / RESULTS) == tables(finished / RESULTS)


KILL_WHILE_PUBLISHING = """\
import os, signal, sys

def kill(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("statistics.csv"):
        os.killpg(0, signal.SIGKILL)

sys.addaudithook(kill)
"""


def test_a_run_that_is_killed_while_it_publishes_leaves_no_mixture_and_is_finished(again, tmp_path):
    warm(again, "growth=none")
    (tmp_path / "sitecustomize.py").write_text(KILL_WHILE_PUBLISHING)
    paths = os.pathsep.join([str(tmp_path), str(PACKAGE.parent)])
    rerun(again, "growth=none", ok=False, env=os.environ | {"PYTHONPATH": paths}, start_new_session=True)
    assert list((again / RESULTS).glob("*.partial"))
    assert not [name for name in ("statistics.csv", "report.html") if (again / RESULTS / name).exists()]
    rerun(again, "growth=none")
    assert table(again / RESULTS, "statistics").model.tolist() == ["real"]
    assert not list((again / RESULTS).glob("*.partial"))


def test_a_full_disk_leaves_no_part_of_an_entry_or_a_result_and_the_run_is_finished_later(again, finished):
    [collected] = (again / cache.WORK).glob("collect_tables-*.zip")
    room = min(collected.stat().st_size, (again / RESULTS / "report.html").stat().st_size) - 1000

    def with_full_disk(*targets):
        def fill():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        assert "File too large" in snakemake(again, *targets, "-c1", *MINE, ok=False, preexec_fn=fill)
        assert not list(again.rglob("*.partial"))

    shutil.rmtree(again / "results")
    with_full_disk()
    assert not list(again.glob(f"{RESULTS}/*"))
    assert rerun(again) == []
    assert tables(again / RESULTS) == tables(finished / RESULTS)
    collected.unlink()
    with_full_disk(collected.relative_to(again))
    assert not collected.exists()


def test_the_cache_is_shown_and_cleared_and_nothing_else_is(again):
    mine = [again / ".fetaflow/work/edges/notes.txt", again / ".fetaflow/notes.txt"]
    for path in mine:
        path.write_text("mine")
    outside = {path for path in again.rglob("*") if ".fetaflow" not in path.relative_to(again).parts}
    assert re.search(r"fit_model +3 files", fetaflow(again, "cache"))
    fetaflow(again, "cache", "--clear")
    left = {path for path in (again / ".fetaflow").rglob("*") if path.is_file()}
    assert left == {*mine, again / ".fetaflow/lock", again / ".fetaflow/requested.json"}
    assert all(path.exists() for path in outside)
    assert "Nothing to be done" in snakemake(again, "--cores", "1", *MINE)


def test_another_workflow_uses_ours_as_a_module_and_makes_its_data(again):
    page = (SNAKEFILE.parent / "docs/workflow.md").read_text()
    (again / "Snakefile").write_text(re.search(r"```snakemake\n(.*?)```", page, re.DOTALL)[1])
    # The cache is filled for each state of the data, which Snakemake must then make before it plans.
    edges, raw = again / "edges.csv", again / "raw.csv"
    shutil.rmtree(again / "results")
    edges.rename(raw)
    run([*SNAKEMAKE, "--cores", "2", "--rerun-triggers", "mtime"], again)
    assert table(again, "overall").model.tolist() == ["random", "degree", "pfp"]

    old, links = edges.read_bytes(), write_edges(edges, nodes=40)
    warm(again)
    edges.write_bytes(old)
    write_edges(raw, nodes=40)
    run([*SNAKEMAKE, "--cores", "2", "--rerun-triggers", "mtime"], again)
    assert table(again / RESULTS, "datasets").links.item() == links


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("experiment=papr", "Error: Unknown experiment 'papr'. Did you mean 'paper'?"),
        ("experimnt=paper", "Error: Unknown --config key 'experimnt'. Did you mean 'experiment'?"),
    ],
)
def test_a_mistake_is_one_line_before_any_job(tmp_path, config, message):
    assert message in snakemake(tmp_path, "--cores", "1", "--config", config, ok=False).splitlines()[-1]
    assert not entries(tmp_path)


def test_lint_has_nothing_to_say_beyond_software_environments(tmp_path):
    said = snakemake(tmp_path, "--lint", ok=False)
    assert set(re.findall(r"\* (.*)", said)) == {"Specify a conda environment or container for each rule.:"}


def test_resources_grow_with_the_input_and_on_retry_and_only_short_jobs_are_grouped():
    sizes = {"small": 1, "large": 100}
    plan = Plan(jobs={key: {"megabytes": size, "settings": {"seeds": [1, 2]}} for key, size in sizes.items()})
    job, small, large = rules.Jobs(lambda: plan), {"key": "small"}, {"key": "large"}
    memory = job.grows(700, per_megabyte=10)
    assert [memory(small, 1), memory(large, 1), memory(large, 3)] == [710, 1700, 6800]
    assert job.grows(700, per_megabyte=10, per_seed=True)(large, 1) == 2700
    assert [job.group_if_short(own) for own in (small, large)] == ["dataset", None]
    assert [job.threads(own) for own in (small, large)] == [1, 4]


def test_a_job_gets_snakemakes_threads_but_blas_gets_one(here, monkeypatch):
    Path("python").write_text("#!/bin/sh\necho $OMP_NUM_THREADS $OPENBLAS_NUM_THREADS")
    Path("python").chmod(0o755)
    monkeypatch.setattr(rules.sys, "executable", "./python")
    command = rules.script("fit_model").replace("{threads}", "3").replace("{log:q}", "log")
    assert run(["sh", "-c", command], here, env=os.environ | {"OPENBLAS_NUM_THREADS": "3"}) == "3 1\n"


def test_a_job_does_not_run_on_other_code_than_it_was_planned_for():
    with pytest.raises(ff.FetaflowError, match="changed during the run"):
        runner.run_job("read_events", {"label": "Reading", "code": "earlier", "modules": []})


def test_a_large_study_is_a_few_hundred_jobs(tmp_path):
    for n in range(20):
        write_edges(tmp_path / f"{n}.csv", seed=n)
    datasets = {f"d{n}": {"path": f"{n}.csv"} for n in range(20)}
    models = [f"pfp({n / 100})" for n in range(8)]
    overrides = [f"datasets={datasets}", f"models={models}", "growth.replicates=100"]
    said = snakemake(
        tmp_path, "--dry-run", "--quiet", "rules", "--config", f"overrides={json.dumps(overrides)}"
    )
    assert (to_run(said)["score_model"], to_run(said)["grow_networks"]) == (200, 400)
