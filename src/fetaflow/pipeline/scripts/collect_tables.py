"""Stack every job's rows into the tidy result tables."""

from collections import defaultdict
from typing import Any

import pandas as pd

from fetaflow.pipeline import cache

# The tables that every run writes, and their columns when they have no rows.
EMPTY = {"parameters": "model operation term parameter estimate std_error lower upper note"}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def run(parts: list[str], columns: list[dict], published: list[dict]) -> cache.Result:
    pieces = defaultdict(list)
    for part, first in zip(parts, columns, strict=True):
        for name, table in cache.load(part, "tables").items():
            if len(table):
                pieces[name].append(table.assign(**first)[[*first, *table]])
    tables = {name: pd.concat(stack, ignore_index=True) for name, stack in pieces.items()}
    for name, rest in EMPTY.items():
        tables.setdefault(name, pd.DataFrame(columns=[*columns[0], *rest.split()]))
    if published:
        tables["published"] = pd.DataFrame(published)
    return cache.Result(tables, files={f"{name}.csv": as_csv(table) for name, table in tables.items()})


def as_csv(table: pd.DataFrame) -> bytes:
    text = table.select_dtypes(include=["object", "string"])
    return table.assign(**{name: text[name].map(_as_text) for name in text}).to_csv(index=False).encode()


def _as_text(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) else value
