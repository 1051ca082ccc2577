"""fetaflow as a user installs it, into a clean environment. Run with `make test-install`."""

import os
import shutil
import sys

import pytest
from pipeline.running import run, table, write_edges

from fetaflow.pipeline import HOME

UV = HOME / ".uv/bin/uv"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree as a git repository of its own, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], HOME).split(
        "\0"
    ):
        if (HOME / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(HOME / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        run(["git", *command], folder)
    return folder


def install(requirement, folder):
    venv = folder / "an environment, {é}"
    run([UV, "venv", "--python", sys.executable, venv], folder)
    run([UV, "pip", "install", "--compile-bytecode", "--python", venv / "bin/python", requirement], folder)
    return venv


def assert_runs(command, folder, **options):
    links = write_edges(folder / "edges.csv")
    said = run([*command, "run", "edges.csv", "--out", "out", "--cores", "4"], folder, **options)
    assert table(folder / "out", "datasets").links.item() == links
    assert "<html" in (folder / "out/report.html").read_text()
    return said


def test_a_wheel_runs_from_a_read_only_install(clone, tmp_path):
    run([UV, "build", "--out-dir", tmp_path / "dist"], clone)  # the wheel is built from the sdist
    [wheel] = (tmp_path / "dist").glob("*.whl")
    venv = install(wheel, tmp_path)
    [package] = venv.glob("lib/*/site-packages/fetaflow")
    before = set(package.rglob("*"))
    for folder in [package, *filter(os.path.isdir, before)]:
        folder.chmod(0o555)
    # Root writes anywhere, unless it gives up that power.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "user cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    assert_runs([*powerless, venv / "bin/fetaflow"], tmp_path, env=environment)
    assert set(package.rglob("*")) == before
    assert list((tmp_path / "user cache").rglob("*.nbi"))

    run([*powerless, venv / "bin/fetaflow", "init", "study"], tmp_path)
    said = run([venv / "bin/fetaflow", "run", "--study", "study", "--out", "other", "--dry-run"], tmp_path)
    assert "model tuned" in said


def test_a_git_url_runs_and_compiles_each_kernel_once(clone, tmp_path):
    venv = install(f"git+{clone.as_uri()}", tmp_path)
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1", "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    said = assert_runs([venv / "bin/fetaflow"], tmp_path, env=environment)
    assert said.count("[cache] data saved") == len(list((tmp_path / "kernels").rglob("*.nbc"))) > 0
