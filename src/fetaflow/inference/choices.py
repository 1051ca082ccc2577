"""The choices in a history, and all that scoring them needs whatever the model."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fetaflow.engine.codes import BARS_SOURCE, BARS_TARGET, CODES_OF, MORE, REMOVE, Array, Changes, Plan
from fetaflow.engine.counting import touches
from fetaflow.engine.held import HeldLinks, hold_links
from fetaflow.engine.incidence import Incidence, incidence
from fetaflow.engine.threads import parallel_map
from fetaflow.engine.tracing import Trace, trace
from fetaflow.engine.triangles import Triangles, find_triangles
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.history import require_history, ticks
from fetaflow.limits import memory, require_memory
from fetaflow.models import Term
from fetaflow.models.model import OPERATIONS
from fetaflow.models.tables import Population
from fetaflow.statistics import count_triangles

from .slots import CHUNK, change_probabilities

_BYTES_A_TRIANGLE = 4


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
        total = 0.0
        for start in range(0, len(self.rows), CHUNK):
            total += np.log(change_probabilities(1 / self.size[:, start : start + CHUNK])).sum()
        return float(total)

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
        self.bars = np.full(len(history), BARS_SOURCE | BARS_TARGET, np.int8)
        if history.directed:
            self.bars = np.where(turned, np.int8(BARS_TARGET), np.int8(BARS_SOURCE))
        wanted = [self._wanted(name, most) for name in OPERATIONS]
        traces, largest = trace(self.changes, wanted, history.nodes)
        self.population = Population(history.nodes, history.attributes, history.directed, largest + 1)
        removes = np.flatnonzero(operation == REMOVE)
        self._touched = touches(source, target, history.nodes)
        self._added = self._touched - touches(source[removes], target[removes], history.nodes)
        self.sets = dict(zip(OPERATIONS, map(self._sets, OPERATIONS, wanted, traces), strict=True))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_added" not in state:  # pickled by 0.1.0, whose plans differ
            state = vars(Choices(state["history"])) | {"population": state["population"]}
        vars(self).update(state)

    def _wanted(self, name: str, most: int | None) -> Array:
        operation, codes = self.changes.operation, CODES_OF[name]
        wanted = (operation >= codes[0]) & (operation <= codes[-1])
        wanted[: self.history.warmup] = False
        if most and (count := np.count_nonzero(wanted)) > most:
            wanted &= np.random.default_rng(0).random(len(wanted)) < most / count
        return wanted

    def _sets(self, name: str, wanted: Array, found: Trace) -> ChoiceSets:
        questions, stop = found.questions + self._touched - self._added, int(found.rows.max(initial=-1)) + 1
        plan = Plan(wanted, self.bars, self._added, self._touched, questions, CODES_OF[name][0], stop)
        plans = [plan]
        if self.history.directed and (inward := wanted & self.changes.turned).any():
            mirrored = plan._replace(wanted=inward, bars=self.bars ^ np.int8(BARS_SOURCE | BARS_TARGET))
            plans = [plan._replace(wanted=wanted & ~inward), mirrored]
        return ChoiceSets(found.rows, found.size, found.degree, found.largest_degree, plans)

    @cached_property
    def nodes_reaching(self) -> Array:
        """By degree, the nodes that can have reached it and no more."""
        largest = self.population.largest_degree
        return np.bincount(self._added.clip(max=largest), minlength=largest + 1)

    @cached_property
    def touching(self) -> Incidence:
        return incidence(self.history.source, self.history.target, self.history.nodes)

    @cached_property
    def held_links(self) -> HeldLinks:
        return hold_links(self.changes.source, self.changes.target, self._touched)

    @cached_property
    def triangles(self) -> Triangles:
        history, expected = self.history, 0
        # m links make under m**1.5 / 2 triangles. Where so many would not fit, they are counted first.
        if history.links == len(history) and _BYTES_A_TRIANGLE * len(history) ** 1.5 / 2 > memory():
            expected = count_triangles(history)
            what = f"Listing this network's {expected:,} triangles"
            require_memory(_BYTES_A_TRIANGLE * expected, what, "Leave out triangle and common_neighbours")
        return find_triangles(
            history.source, history.target, history.operation, history.nodes, history.directed, expected
        )

    @cached_property
    def triangle_counts(self) -> tuple[Array, int]:
        """How often other nodes' links change each node's count of triangles, and a bound on any count."""
        nodes, closed = self.history.nodes, np.diff(self.triangles.start)
        as_third = touches(self.triangles.third, self.triangles.third, nodes) // 2
        as_end = sum(np.bincount(end, closed, nodes) for end in self.changes[:2])
        return as_third, int(min((as_third + as_end).max(), len(self.history)))

    def prepare_for(self, operation: str, terms: Collection[Term]) -> None:
        """Work out what these terms' replays share before they start, or each thread would."""
        needs = {
            "triangles": any(term.uses("triangles", "closure") for term in terms),
            "held_links": any(term.uses("closure", "reciprocal") for term in terms),
            "touching": operation == "remove"
            and any(not term.uses("closure", "reciprocal") for term in terms),
        }
        missing = [name for name, needed in needs.items() if needed and name not in vars(self)]
        parallel_map(partial(getattr, self), missing, len(self.history))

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
