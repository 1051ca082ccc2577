"""The choices in a history, and all that scoring them needs whatever the model."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from fetaflow.engine.codes import CODES_OF, INNER, MORE, REMOVE, Array
from fetaflow.engine.counting import touches
from fetaflow.engine.graph import Triangles, find_triangles
from fetaflow.engine.operations import trace_degrees
from fetaflow.engine.replay import Changes, Plan
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.history import nodes_after, require_history, ticks
from fetaflow.models.model import OPERATIONS
from fetaflow.models.tables import Population


@dataclass(frozen=True)
class ChoiceSets:
    """One operation's scored changes, a column each.

    A `new` link has one slot. The others have four: the first choice of the source, then of the target;
    and the second choice made by the source, then by the target.
    """

    rows: Array  # places in the history
    size: Array  # by slot: the nodes that could have been chosen
    degree: Array  # of the source and of the target, before the change
    largest_degree: Array
    plan: Plan

    @property
    def choices(self) -> int:
        return len(self.rows) * min(len(self.size), 2)


class Choices:
    """A history's scored choices, by operation."""

    def __init__(self, history: History) -> None:
        source, target, operation = history.source, history.target, history.operation
        # The newest node has the highest number. With it as the source, every `new` link reads alike.
        turned = (operation <= MORE) & (source < target)
        self.changes = Changes(
            np.where(turned, target, source),
            np.where(turned, source, target),
            operation,
            ticks(operation, history.step_starts),
        )
        # A copy, so that the choices can be remembered for as long as the original lives, and no longer.
        self.history = history.head(len(history))
        nodes, before = history.nodes, np.empty((4, len(history)), np.int32)
        trace_degrees(*self.changes[:3], np.zeros(nodes, np.int32), np.zeros(nodes + 1, np.int32), before)
        self.population = Population(nodes, history.attributes, int(before[3].max(initial=0)) + 1)
        removed = self._touches(operation == REMOVE)
        touched = self._touches(slice(None))
        self.sets = {name: self._sets(name, before, touched, removed) for name in OPERATIONS}

    def _touches(self, rows: Array | slice) -> Array:
        return touches(self.changes.source[rows], self.changes.target[rows], self.history.nodes)

    def _sets(self, name: str, before: Array, touched: Array, removed: Array) -> ChoiceSets:
        operation, codes = self.changes.operation, CODES_OF[name]
        wanted = (operation >= codes[0]) & (operation <= codes[-1])
        wanted[: self.history.warmup] = False
        rows = np.flatnonzero(wanted)
        source_degree, target_degree, linked, largest = before.take(rows, axis=1)
        degree, nodes = np.stack([source_degree, target_degree]), nodes_after(operation)[rows]
        questions = removed
        if name == "new":
            size = (nodes - 1 - source_degree)[None]
            askers = self.changes.source[wanted & (operation == MORE)]
            questions = removed + np.bincount(askers, minlength=self.history.nodes)
        elif name == "inner":
            size = np.stack([nodes, nodes, *(nodes - 1 - degree)])
            questions = removed + self._touches(wanted & (operation == INNER))
        else:
            size = np.stack([linked, linked, *degree])
        return ChoiceSets(rows, size, degree, largest, Plan(wanted, touched - removed, touched, questions))

    @cached_property
    def triangles(self) -> Triangles:
        return find_triangles(*self.changes[:3], self.history.nodes)

    @cached_property
    def triangle_counts(self) -> tuple[Array, int]:
        """How often other nodes' links change each node's count of triangles, and a bound on any count."""
        nodes, closed = self.history.nodes, np.diff(self.triangles.start)
        as_third = np.bincount(self.triangles.third, minlength=nodes)
        as_end = sum(np.bincount(end, closed, nodes) for end in self.changes[:2])
        return as_third, int(min((as_third + as_end).max(), len(self.history)))

    @property
    def count(self) -> int:
        return sum(sets.choices for sets in self.sets.values())

    def require_some(self) -> None:
        if not self.count:
            raise FetaflowError(
                f"There is nothing to score: of {len(self.history):,} links the warm-up takes "
                f"{self.history.warmup:,}, and no later one chooses an existing node. Shorten the warm-up, "
                "as with warmup={'links': 1}; by default it takes every link at the earliest time."
            )


_EXTRACTED: WeakKeyDictionary[History, Choices] = WeakKeyDictionary()


def extract_choices(history: History | Choices) -> Choices:
    """The history's choices, worked out once. `evaluate`, `fit` and `profile` take them in its place."""
    if isinstance(history, Choices):
        return history
    if require_history("history", history) not in _EXTRACTED:
        _EXTRACTED[history] = Choices(history)
    return _EXTRACTED[history]
