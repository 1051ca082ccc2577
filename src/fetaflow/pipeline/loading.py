"""Opening what was stored: one saved file, or a whole results folder."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from fetaflow.errors import FetaflowError
from fetaflow.progress import shows_progress
from fetaflow.readers.spreadsheets import unescaped
from fetaflow.storage import files
lazy from fetaflow.report.results import Results

_NAMES = (
    "dataset",
    "node",
    "partner",
    "source",
    "target",
    "reason",
    "mechanism",
)  # text, though it may look like a number


@shows_progress("Loading")
def load(path: str | PathLike[str]) -> Any:
    """Open a history, its choices or a fit; or a results folder. No code in it is run.

    Parameters
    ----------
    path : a file that `save` wrote, or a pickle that fetaflow 0.2.0 made; or a folder that `fetaflow run`
        or `report` wrote, which gives its tables, answers and figures as `Results`.

    Raises
    ------
    FetaflowError : for any other file or folder, a damaged one, one from a later release, and a pickle that
        names a class that those of 0.2.0 don't need.
    """
    place = Path(path).expanduser()
    return _results(place) if place.is_dir() else files.load(place)


def _results(folder: Path) -> Results:
    for name in ("provenance.json", "scores.csv"):
        if not (folder / name).is_file():
            raise FetaflowError(f"{folder} has no {name}, so it is no results folder. Give a run's --out.")
    file = folder / "provenance.json"
    try:
        provenance, tables = json.loads(file.read_bytes()), {}
        for file in sorted(folder.glob("*.csv")):
            with file.open("rb") as stream:
                is_ours = stream.read(len("dataset,")) == b"dataset,"
            if is_ours:
                tables[file.stem] = _table(file)
    except (ValueError, OSError) as error:
        raise FetaflowError(f"{file} is damaged, or can't be read. Run the command again.") from error
    if not any(len(tables.get(name, ())) for name in ("datasets", "evolution")):
        raise FetaflowError(f"{folder} has lost its datasets.csv or evolution.csv. Run the command again.")
    return Results(tables, provenance)


def _table(file: Path) -> pd.DataFrame:
    from fetaflow.report.study import TEXT_COLUMNS

    types = dict.fromkeys((*_NAMES, *TEXT_COLUMNS), "str")
    table = pd.read_csv(file, dtype=types, keep_default_na=False, na_values=[""], low_memory=False)
    for name in table.select_dtypes("str"):
        (text,) = unescaped([table[name].fillna("")])
        table[name] = text if name in types else text.where(table[name].notna())
    return table
