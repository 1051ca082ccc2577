"""What editors, type checkers and `help` show of the public names."""

import inspect
import re
import sys

import pytest
from pipeline.running import run

import fetaflow as ff

FUNCTIONS = [name for name in ff.__all__ if inspect.isfunction(getattr(ff, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_public_function_documents_its_parameters(name):
    function = getattr(ff, name)
    section = inspect.getdoc(function).partition("Parameters\n----------\n")[2].partition("Raises\n")[0]
    documented = {word for line in re.findall(r"^([\w, ]+) : ", section, re.M) for word in line.split(", ")}
    assert documented == {own.name for own in inspect.signature(function).parameters.values()} - {"misspelt"}


@pytest.mark.slow
def test_a_type_checker_sees_every_public_name(tmp_path):
    lines = [f"reveal_type(ff.{name})" for name in ff.__all__]
    (tmp_path / "user.py").write_text("\n".join(["import fetaflow as ff", *lines, "ff.fit(1, 'degree')"]))
    said = run([sys.executable, "-m", "mypy", "--follow-imports=silent", "user.py"], tmp_path, ok=False)
    assert said.count('Revealed type is "def (') == len(ff.__all__)
    assert 'Argument 1 to "fit" has incompatible type "int"' in said


def test_report_is_the_function_whatever_was_used_before(tmp_path):
    code = "import fetaflow as ff; ff.load; print(ff.report); import fetaflow.report.page; print(ff.report)"
    assert run([sys.executable, "-c", code], tmp_path).count("<function report") == 2
