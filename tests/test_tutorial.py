"""The tutorial, in a real Jupyter kernel. Its own cells assert what its text claims."""

import os
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from report.typesetting import typeset

NOTEBOOK = Path(__file__).parents[1] / "docs" / "tutorial.ipynb"


@pytest.mark.slow
def test_it_runs_shows_its_results_and_its_table_compiles(demo_data, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=None, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
    assert sum("text/html" in own.data for own in outputs if own.output_type == "execute_result") == 4
    printed = "".join(output.get("text", "") for output in outputs)
    assert "59,835" in printed
    assert "recent activity" in printed
    assert "Warning" not in printed
    assert "Overfull" not in typeset(tmp_path, r"\input{rule.tex}")
