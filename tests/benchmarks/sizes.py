"""Every feature at each size and on each shape of input. Together, these two take hours."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import BIN, ROOT, process
from shapes import RULES, SHAPES
from steps import QUICK, STEPS, THREE_TERMS, save

SIZES = (10**4, 10**6, 10**7)


def through_the_api(folder, steps, repeats=1):
    command = [sys.executable, Path(__file__).with_name("steps.py"), str(repeats), *steps]
    return json.loads(subprocess.check_output(command, cwd=folder))


def _cell(seconds, megabytes, deaf=0):
    return f"{seconds:.3g} s, {megabytes:,.0f} MB" + f", Ctrl-C waits {deaf:.1f} s" * (deaf > 1)


def _on_each_input(measure):
    """Print a row for each step and shape, with a cell for each size."""
    for shape, make in SHAPES.items():
        found = []
        for links in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                save(make(links, np.random.default_rng(0)), folder, **RULES.get(shape, {}))
                found.append(measure(folder, shape, links))
        for step in found[0]:
            cells = (_cell(*own[step]) if step in own else "" for own in found)
            print(f"| {shape} | {step} | {' | '.join(cells)} |", flush=True)


def features():
    """At the largest size, only the ordinary shape gets the slow steps."""
    _on_each_input(
        lambda folder, shape, links: through_the_api(
            folder, STEPS if links < SIZES[-1] or shape == "ordinary" else QUICK
        )
    )


def interfaces():
    """The default experiment, or at the largest size a given model. Memory is the largest job's."""

    def measure(folder, shape, links):
        settings = [f"model={THREE_TERMS}"] * (links == SIZES[-1])
        settings += [f"{rule}={value}" for rule, value in RULES.get(shape, {}).items()]
        command = BIN / "fetaflow", "run", "links.csv", "--out", "out", "--cores", 2, *settings
        found = {"`fetaflow run`": process(*command, folder=folder)}
        if shape == "ordinary":  # its jobs are the same
            overrides = json.dumps(["datasets={links: {path: links.csv}}", *settings])
            options = "--cores", 2, "--config", "experiment=default", f"overrides={overrides}"
            found["Snakemake"] = process(
                BIN / "snakemake", "--snakefile", ROOT / "Snakefile", *options, folder=folder
            )
        return found

    _on_each_input(measure)
