"""The workflow through sbatch. Run with `make test-cluster`."""

import json

import psutil
from pipeline.running import BARE, fetaflow, snakemake, table, tables, write_edges

from fetaflow.pipeline import HOME

# This cluster keeps no accounts, and answers at once.
NO_DATABASE = [
    *("--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
]


def test_the_demo_gives_the_same_tables_on_slurm_and_on_one_or_two_cores(slurm, tmp_path):
    ways = {
        "slurm": ["--profile", HOME / "workflow/profiles/slurm", *NO_DATABASE],
        "one": ["--cores", "1"],
        "two": ["--cores", "2"],
        "reseeded": ["--cores", "2", "--config", f"overrides={json.dumps(['seed=1'])}"],
    }
    before = len(slurm())
    made = {}
    for name, options in ways.items():
        (tmp_path / name).mkdir()
        snakemake(tmp_path / name, *options)
        made[name] = tables(tmp_path / name / "results/demo")
    assert slurm()[before:] == ["COMPLETED"] * 3  # one for each dataset, and one for the report
    assert made["slurm"] == made["one"] == made["two"]
    for name in ("scores.csv", "parameters.csv", "statistics.csv"):
        assert made["reseeded"][name] != made["one"][name]


def test_the_cluster_listens_on_loopback_only(slurm):
    daemons = [p for p in psutil.Process().children() if p.name().startswith("slurm")]
    listening = [c.laddr.ip for p in daemons for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"] * 2


def test_the_command_submits_from_an_awkward_folder(slurm, tmp_path):
    out = tmp_path / "l'été, {x} y"
    links = write_edges(tmp_path / "edges.csv")
    before = len(slurm())
    fetaflow(tmp_path, "run", "edges.csv", "--out", out, *BARE, "--executor", "slurm", "--", *NO_DATABASE)
    assert table(out, "datasets").links.item() == links
    assert slurm()[before:] == ["COMPLETED"] * 2


def test_a_job_that_fails_on_the_cluster_says_why_on_the_terminal(slurm, tmp_path):
    write_edges(tmp_path / "edges.csv")
    words = ["edges.csv", "--out", "out", "warmup.links=5000", *BARE, "--profile", "slurm"]
    said = fetaflow(tmp_path, "run", *words, "--", *NO_DATABASE, "--retries", "0", ok=False)
    assert "nothing to score" in said.splitlines()[-1]
