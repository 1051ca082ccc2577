"""The choices in a history, and all that scoring them needs whatever the model."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from fetaflow.engine.codes import BARS_SOURCE, BARS_TARGET, CODES_OF, MORE, REMOVE, Array, Changes, Plan
from fetaflow.engine.counting import touches
from fetaflow.engine.held import HeldLinks, hold_links
from fetaflow.engine.operations import BARRED, LARGEST_DEGREE, LINKED_NODES, TARGET_DEGREE, trace_degrees
from fetaflow.engine.triangles import Triangles, find_triangles
from fetaflow.engine.weights import blank_nodes
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.history import nodes_after, require_history, ticks
from fetaflow.models.model import OPERATIONS
from fetaflow.models.tables import Population


@dataclass(frozen=True)
class ChoiceSets:
    """One operation's scored changes, a column each.

    A `new` link has one slot. A directed link between existing nodes has two, its first and second choice.
    An undirected one has four: the first choice of the source, then of the target; and the second choice
    made by the source, then by the target.
    """

    rows: Array  # places in the history
    size: Array  # by slot: the nodes that could have been chosen
    degree: Array  # of the source and of the target, before the change
    largest_degree: Array
    plans: list[Plan]  # two where links to newcomers need a mirrored one

    @cached_property
    def null_log_likelihood(self) -> float:
        """That of `random`."""
        if len(self.size) < 4:
            return float(-np.log(self.size).sum())
        return float(np.log((1 / self.size[2] + 1 / self.size[3]) / self.size[0]).sum())

    @property
    def choices(self) -> int:
        return len(self.rows) * min(len(self.size), 2)


class Choices:
    """A history's scored choices, by operation; or a fixed sample of about `most` changes of each."""

    def __init__(self, history: History, most: int | None = None) -> None:
        source, target, operation = history.source, history.target, history.operation
        # The newest node has the highest number. With it as the source, every `new` link reads alike.
        turned = (operation <= MORE) & (source < target)
        if turned.any():
            source, target = np.where(turned, target, source), np.where(turned, source, target)
        tick = ticks(operation, history.step_starts)
        self.changes = Changes(source, target, operation, tick, turned, history.directed)
        # A copy, so that the choices can be remembered for as long as the original lives, and no longer.
        self.history = history.head(len(history))
        nodes, before = history.nodes, np.empty((5, len(history)), np.int32)
        trace_degrees(
            self.changes, blank_nodes(nodes, history.directed), np.zeros(2 * nodes + 1, np.int32), before
        )
        largest = int(before[LARGEST_DEGREE].max(initial=0)) + 1
        self.population = Population(nodes, history.attributes, history.directed, largest)
        self._touched, self._removed = self._touches(slice(None)), self._touches(operation == REMOVE)
        self.bars = np.full(len(history), BARS_SOURCE | BARS_TARGET, np.int8)
        if history.directed:
            self.bars = np.where(turned, np.int8(BARS_TARGET), np.int8(BARS_SOURCE))
        self.sets = {name: self._sets(name, before, most) for name in OPERATIONS}

    def _touches(self, rows: Array | slice) -> Array:
        return touches(self.changes.source[rows], self.changes.target[rows], self.history.nodes)

    def _sets(self, name: str, before: Array, most: int | None) -> ChoiceSets:
        operation, codes, directed = self.changes.operation, CODES_OF[name], self.history.directed
        wanted = (operation >= codes[0]) & (operation <= codes[-1])
        wanted[: self.history.warmup] = False
        if most and (count := np.count_nonzero(wanted)) > most:
            wanted &= np.random.default_rng(0).random(len(wanted)) < most / count
        rows = np.flatnonzero(wanted)
        barred = [BARRED] if directed or name == "new" else [BARRED, TARGET_DEGREE]
        size = np.empty((1 if name == "new" else 2 * len(barred), len(rows)), np.int32)
        first, second = size[: len(size) // 2], size[len(size) // 2 :]
        for own, place in zip(second, barred, strict=True):
            before[place].take(rows, out=own, mode="clip")
        if name == "remove":
            first[:] = before[LINKED_NODES].take(rows)
        else:
            nodes = (nodes_after(operation) if len(self.history.step_starts) else self.changes.tick).take(
                rows
            )
            first[:] = nodes
            np.subtract(nodes - 1, second, out=second)
        # An inner link asks about both its ends, and a newcomer's further link about the newcomer.
        asking = rows[operation[rows] == MORE] if name == "new" else rows[: len(rows) * (name == "inner")]
        askers = self.changes.source.take(asking)
        others = askers if name == "new" else self.changes.target.take(asking)
        questions = self._removed + touches(askers, others, self.history.nodes) // (1 + (name == "new"))
        plan = Plan(wanted, self.bars, self._touched - self._removed, self._touched, questions)
        plans = [plan]
        if directed and (inward := wanted & self.changes.turned).any():
            mirrored = plan._replace(wanted=inward, bars=self.bars ^ np.int8(BARS_SOURCE | BARS_TARGET))
            plans = [plan._replace(wanted=wanted & ~inward), mirrored]
        return ChoiceSets(rows, size, before[:2].take(rows, axis=1), before[LARGEST_DEGREE].take(rows), plans)

    @cached_property
    def held_links(self) -> HeldLinks:
        return hold_links(self.changes.source, self.changes.target, self._touched)

    @cached_property
    def triangles(self) -> Triangles:
        history = self.history
        return find_triangles(
            history.source, history.target, history.operation, history.nodes, history.directed
        )

    @cached_property
    def triangle_counts(self) -> tuple[Array, int]:
        """How often other nodes' links change each node's count of triangles, and a bound on any count."""
        nodes, closed = self.history.nodes, np.diff(self.triangles.start)
        as_third = touches(self.triangles.third, self.triangles.third, nodes) // 2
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
