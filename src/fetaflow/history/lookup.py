"""The node and the time that a user asks about. They need no model, so a run checks them before any fit."""

import re
from collections.abc import Hashable
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.durations import read_duration
from fetaflow.errors import FetaflowError
from fetaflow.readers import parse_time

from .history import History
from .names import as_written

_FARTHEST = 20  # times the history's length
_DURATION = re.compile(r"\s*\d+\.?\d*(e[-+]?\d+)?\s*[a-z]+\s*", re.I)


def node_number(history: History, name: Any, is_target: bool) -> int:
    side, names = "target" if is_target else "source", history.names
    # Two kinds of node that share names have been told apart.
    for spelling in (name, f"{side} {name}")[: history.modes] if isinstance(name, Hashable) else ():
        node = names.get_indexer([spelling])[0]
        node = as_written(names).get_indexer([str(spelling)])[0] if node < 0 else node
        if node >= 0 and history.modes == 2 and history.rules.mode[node] != is_target:
            raise FetaflowError(f"{name!r} is not a {side}: this history has two kinds of node.")
        if node >= 0:
            return int(node)
    raise FetaflowError(
        f"There is no node {name!r:.80}: they have names such as {names[:1].tolist()[0]!r}. "
        "Leave the name out to ask about a newcomer."
    )


def time_ahead(until: Any, known: History) -> Array:
    """The time to forecast to, from a date or a duration. One that is past is the history's end."""
    clock = known.clock
    if isinstance(until, timedelta | np.timedelta64):
        until = f"{pd.Timedelta(until).total_seconds()} seconds"
    time, now = None, clock.times[-1]
    if isinstance(until, str) and _DURATION.fullmatch(until):
        count, unit = read_duration(until)
        assert count is not ...
        ahead = count * clock.length_of(unit, until)
    else:
        time = pd.Series([parse_time(until, clock.require_times("until"))]).to_numpy()
        ahead = clock.readings(time, "until")[0] - clock.origin - now
    if ahead > _FARTHEST * (span := now - clock.times[max(known.warmup - 1, 0)]):
        raise FetaflowError(
            f"{until} lies {ahead / span:,.0f} times as far ahead as the history is long, and no "
            f"trend tells that much. Keep within {_FARTHEST} times."
        )
    return clock.as_given(np.array([now + max(ahead, 0)])) if time is None or ahead <= 0 else time
