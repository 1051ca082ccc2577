"""Numbers that belong to nodes, such as fitness."""

import csv
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.errors import FetaflowError

if TYPE_CHECKING:
    from .history import History

DISTRIBUTIONS: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "uniform": lambda rng, size: rng.random(size),
    "exponential": lambda rng, size: rng.exponential(size=size),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
}


def node_attributes(
    specs: Mapping[str, Any] | None, start: "History", nodes: int, rng: np.random.Generator
) -> dict[str, Array]:
    """Values for `nodes` nodes, the first of which are those of `start`.

    An attribute that is not named keeps the values that `start` has. Newcomers without a value of their own
    draw one from those that are known.
    """
    if not isinstance(specs, Mapping | None):
        raise FetaflowError(
            f"attributes maps names to values, as in {{'fitness': 'uniform'}}, unlike {specs!r}."
        )
    attributes = {}
    for name, spec in {**start.attributes, **(specs or {})}.items():
        known, pool = _values(name, spec, start, nodes, rng)
        if not len(pool) or not (np.isfinite(pool) & (pool >= 0)).all():
            raise FetaflowError(f"The attribute {name!r} must be a number, 0 or more, for every node.")
        attributes[name] = np.r_[known[:nodes], rng.choice(pool, max(0, nodes - len(known)))]
    return attributes


def _values(
    name: str, spec: Any, start: "History", nodes: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The values of the first nodes, and the values that later ones draw from."""
    if isinstance(spec, str) and spec.lower() in DISTRIBUTIONS:
        spec = DISTRIBUTIONS[spec.lower()](rng, nodes)
    elif hasattr(spec, "rvs"):
        spec = spec.rvs(size=nodes, random_state=rng)
    elif isinstance(spec, str | Path):
        spec = _read_column(Path(spec), name)
    by_name = isinstance(spec, Mapping | pd.Series)
    table = pd.Series(spec)
    pool = pd.to_numeric(table, errors="coerce").to_numpy(np.float64)
    if not by_name:
        if len(pool) < start.nodes:
            raise FetaflowError(f"The attribute {name!r} has {len(pool):,} values for {start.nodes:,} nodes.")
        return pool, pool
    listed = table.index.astype(str)
    if listed.has_duplicates:
        raise FetaflowError(f"The attribute {name!r} lists node {listed[listed.duplicated()][0]!r} twice.")
    if not len(start.given_names):
        # Nodes that are grown from nothing are named 0, 1, ...: they take their own values, where listed.
        places = listed.get_indexer(pd.RangeIndex(nodes).astype(str))
        return pool[np.where(places < 0, rng.integers(len(pool), size=nodes), places)], pool
    places = listed.get_indexer(start.names.astype(str))
    if (places < 0).any():
        raise FetaflowError(
            f"The attribute {name!r} has no value for node {start.names[places < 0][0]!r}: add one."
        )
    return pool[places], pool


def _read_column(path: Path, name: str) -> pd.Series | Array:
    """A file has one value a line, or a node's name first and the value under the attribute's name."""
    if not path.is_file():
        raise FetaflowError(
            f"{name!r} is {str(path)!r}: neither a file, nor one of {', '.join(DISTRIBUTIONS)}."
        )
    try:
        lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    except UnicodeDecodeError:
        raise FetaflowError(f"{path} is not UTF-8 text: save it as CSV in UTF-8.") from None
    lines = [line for line in lines if line.strip(",;") and not line.startswith("#")]
    separator = next((mark for mark in "\t;, " if lines and mark in lines[-1]), ",")
    cells = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    headers = [[cell.strip().lower() for cell in row] for row in cells[:10]]
    header = next((row for row, words in enumerate(headers) if name.lower() in words), None)
    table = pd.DataFrame(cells if header is None else cells[header + 1 :])
    if table.empty or (header is None and table.shape[1] > 2):
        raise FetaflowError(f"{path} needs values under the header {name!r}, with the nodes' names first.")
    column = table.shape[1] - 1 if header is None else headers[header].index(name.lower())
    text = table.get(column, pd.Series("", table.index)).str.replace(",", ".")
    values = pd.to_numeric(text, errors="coerce")
    if values.isna().any():
        line = lines[len(lines) - len(table) + int(values.isna().argmax())]
        raise FetaflowError(
            f"{path} has no number for {name!r} in the line {line!r}. Correct it, or head it {name!r}."
        )
    return values.to_numpy() if column == 0 else values.set_axis(table[0].str.strip())
