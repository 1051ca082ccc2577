"""Kernels can be trusted after an upgrade, be debugged, and leave the rest of the process alone."""

import ast
import copy
import os
import pickle
import shutil
import sys

import numpy as np
import pytest
from histories import random_history
from pipeline.running import run

from fetaflow.compiled.decorators import KERNEL_SOURCES
from fetaflow.pipeline import HOME, PACKAGE

# Root writes anywhere, unless it gives up that power.
POWERLESS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def installed(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "site/fetaflow", ignore=shutil.ignore_patterns("__pycache__"))


def python(code, package):
    home = package.parents[1]
    environment = os.environ | {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(home / "user cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    return run([*POWERLESS, sys.executable, "-c", code], home, env=environment)


def test_an_upgrade_of_a_read_only_install_runs_the_new_callee(installed, tmp_path):
    for folder in [installed, *filter(os.path.isdir, installed.rglob("*"))]:
        folder.chmod(0o555)
    code = """
import numpy as np
from fetaflow.history.kernels.ties import hash_rows
hashes = np.zeros(1, np.uint64)
hash_rows(np.zeros(1, np.int32), np.zeros(1, np.int32), np.ones(1, np.uint64), hashes)
print(hashes[0])
"""
    first, again = python(code, installed), python(code, installed)
    assert "compiling" in first
    assert again == first.partition("\n")[2] != "7\n"
    assert list((tmp_path / "user cache").rglob("*.nbi"))
    assert not list(installed.rglob("*.nbi"))
    callee = installed / "history/kernels/sorting.py"  # the kernel's own file stays as it is
    callee.write_text(
        callee.read_text().replace("return value ^ (value >> np.uint64(31))", "return np.uint64(7)")
    )
    assert python(code, installed).endswith("\n7\n")


@pytest.mark.slow
def test_a_compiled_component_of_the_pair_is_one_entry_in_one_file(installed):
    file = installed / "models/kinds/overlap.py"
    entry = """
    "cosine": Component(
        "picks by cosine similarity",
        lambda pair, numbers: pair.shared / (pair.chooser_degree * pair.candidate_degree) ** numbers[0],
        (EXPONENT,),
    ),
    "jaccard":"""
    text = file.read_text().replace("import Component", "import EXPONENT, Component")
    file.write_text(text.replace('\n    "jaccard":', entry))
    code = f"""
import sys
sys.path.append({str(HOME / "tests")!r})
import oracle, histories, fetaflow as ff
def cosine(state, node, chooser):
    shared = len(state.chosen_by(chooser) & state.out[node])
    return shared and shared / (state.degree(chooser) * state.degree(node)) ** 0.5
history = histories.random_history("sparse", 0)
for formula, rule in [("cosine(0.5)", cosine), ("jaccard", oracle.jaccard)]:
    logs = oracle.log_probabilities(history, oracle.everywhere((0.5, rule), (0.5, oracle.random)))
    found = ff.evaluate(history, f"0.5*{{formula}} + 0.5*random").deviance["inner"]
    assert abs(found + 2 * sum(logs["inner"])) < 1e-9
print("agrees")
"""
    assert python(code, installed).endswith("agrees\n")


def test_the_key_covers_every_file_that_a_kernel_is_made_from():
    def imports(path):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("fetaflow.")):
                base = path.parents[node.level - 1] if node.level else PACKAGE.parent
                names = {own.name for own in node.names}
                source = base.joinpath(*(node.module or "").split("."))
                for file in [source / name for name in names] if source.is_dir() else [source]:
                    yield file.with_suffix(".py"), names

    decorators = {"kernel", "inlined", "called", "view", "shared"}
    compiling = [
        path
        for path in PACKAGE.rglob("*.py")
        if any(file.stem == "decorators" and names & decorators for file, names in imports(path))
    ]
    assert len(compiling) > 20
    assert {*compiling, *(file for path in compiling for file, _ in imports(path))} <= set(KERNEL_SOURCES)


def test_using_fetaflow_leaves_the_process_as_it_was(tmp_path):
    (tmp_path / "long.csv").write_text(f"source,target,time\n{'a' * 200_000},b,1\nb,c,2\n")
    code = """
import csv, os
import numba, numpy as np, pandas as pd
from numba.core import config, event
def state():
    listeners = {kind: list(own) for kind, own in event._registered.items() if own}
    return csv.field_size_limit(), config.CACHE_DIR, listeners, dict(os.environ), np.geterr()
before = state()
import fetaflow as ff
for name in ff.__all__:
    getattr(ff, name)
assert ff.prepare(ff.read("long.csv")).links == 2
assert state() == before
made = {}
exec("def double(x): return 2 * x", made)
print(numba.njit(made["double"])(21))
"""
    assert run([sys.executable, "-c", code], tmp_path).endswith("42\n")


@pytest.mark.parametrize(
    "again", [lambda own: own, copy.deepcopy, lambda own: pickle.loads(pickle.dumps(own, 4))]
)
def test_a_historys_arrays_are_read_only(again):
    history = again(random_history("sparse", 0))
    arrays = [*history.final_links(), history.operation, history.time, *history.attributes.values()]
    for array in [*arrays, history.head(9).source]:
        with pytest.raises(ValueError, match="read-only"):
            np.random.default_rng(0).shuffle(array)
