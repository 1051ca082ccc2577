"""Events to a history, with an account of every row."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import fetaflow as ff
from fetaflow.compiled.link_keys import link_keys
from fetaflow.history.lookup import node_number, time_ahead
from fetaflow.pipeline import cache
from fetaflow.pipeline.repeats import MANY_REPEATS
from fetaflow.pipeline.side_tables import prepared

FEW_REPEATS = 0.1  # of the rows


def run(
    events: str, rules: dict, side_tables: dict, predict: dict | None = None, forecast: Any = None
) -> cache.Result:
    prepare = partial(prepared, cache.load(events), side_tables)
    history = prepare(rules)
    _check_questions(history, predict["nodes"] if predict else [], forecast)
    asks_twice = "repeats" not in rules and drops_many_repeats(
        history, lambda: prepare(rules | {"repeats": "keep"})
    )
    return replace(result_of(history), files={MANY_REPEATS: b""} if asks_twice else {})


def _check_questions(history: ff.History, nodes: list, until: Any) -> None:
    """They are answered last, so a slip in one would otherwise show only after every fit."""
    for node in nodes:
        if isinstance(node, list) and history.acts != "group":
            raise ff.FetaflowError(f"predict has the team {node}, but this is no history of groups.")
        for name in node if isinstance(node, list) else [node]:
            node_number(history, name, history.acts == "target" and history.directed)
    if until is not None:
        end = history.clock.require_times("A forecast").to_numpy()[-1]
        if time_ahead(until, history)[0] <= end:
            raise ff.FetaflowError(f"forecast={until} leaves nothing to forecast: the history runs to {end}.")


def result_of(history: ff.History) -> cache.Result:
    return cache.Result(history, {"dropped": dropped_rows(history), "growth_curve": history.growth_curve()})


def drops_many_repeats(history: ff.History, with_repeats: Callable[[], ff.History]) -> bool:
    """Whether over a tenth of the rows would be repeated events, if they were kept."""
    repeated = history.dropped.get("repeated link", 0)
    if history.repeats == "keep" or repeated <= FEW_REPEATS * (len(history) + repeated):
        return False
    try:
        kept = with_repeats()
    except ff.FetaflowError:  # as where links are removed too
        return False
    mirrored = _mirrored(kept)
    rows = len(kept) - mirrored
    # If every row has its mirror, each event would seem to be answered at once.
    return mirrored < rows and rows - kept.links > FEW_REPEATS * rows


def _mirrored(history: ff.History) -> int:
    """Many files list each undirected link in both directions. That is one event, though two rows."""
    if history.directed:
        return 0
    time = 0 if history.time is None else history.time
    rows = pd.DataFrame({"link": link_keys(history.source, history.target, False), "time": time})
    ways = rows.assign(up=history.source < history.target).groupby(["link", "time"], sort=False)["up"]
    return int(np.minimum(ways.sum(), ways.size() - ways.sum()).sum())


def dropped_rows(history: ff.History) -> pd.DataFrame:
    stages = {"read": history.reading.get("dropped", {}), "prepare": history.dropped}
    rows = [(stage, reason, n) for stage, counts in stages.items() for reason, n in counts.items() if n]
    return pd.DataFrame(rows, columns=["stage", "reason", "rows"])
