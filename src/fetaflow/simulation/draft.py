"""A history whose operations are settled, and whose nodes are still to be drawn."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fetaflow.engine.codes import KIND, Array
from fetaflow.engine.schedule import stamp
from fetaflow.history import History


class Draft(NamedTuple):
    history: History
    schedule: Array  # its operations, with links to newcomers marked
    nodes: int  # at the end
    given: int  # the rows that have their nodes


def draft_after(
    start: History,
    operations: Array,
    nodes: int,
    attributes: Mapping[str, Array],
    step_starts: Array | None = None,
) -> Draft:
    """Each arrival and each other change gets a time of its own. The starting graph shares time 0."""
    schedule = np.concatenate([start.schedule(), operations])
    source, target = np.empty((2, len(schedule)), np.int32)
    source[: len(start)], target[: len(start)] = start.source, start.target
    operation, time = schedule & KIND if start.directed else schedule, np.empty(len(schedule), np.int64)
    stamp(operation, len(start) if start.links == len(start) else 0, time)  # with removals, its order matters
    history = History(
        source,
        target,
        operation,
        time,
        warmup=len(start),
        given_names=start.given_names[: start.nodes],
        directed=start.directed,
        attributes=attributes,
        step_starts=start.step_starts if step_starts is None else np.r_[start.step_starts, step_starts],
    )
    return Draft(history, schedule, nodes, len(start))
