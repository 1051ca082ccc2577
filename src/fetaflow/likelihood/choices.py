"""The choices in a history, and all that scoring them needs whatever the model."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from fetaflow.compiled.acts import has_slot
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.events import REVERSED, SECOND, Event, is_event, is_operation
from fetaflow.compiled.graph import Graph, blank_graph
from fetaflow.compiled.incidence import Incidence, incidence, touches
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.history import require_history
from fetaflow.limits import memory, require_memory
from fetaflow.models.formula import RANDOM
from fetaflow.models.model import OPERATIONS
from fetaflow.models.population import Population
from fetaflow.progress import shows_progress
from fetaflow.statistics import count_triangles
from fetaflow.storable import Storable

from .kernels.oriented_links import OrientedLinks, orient_links
from .kernels.recording import Recording
from .kernels.replay import Changes, Plan
from .kernels.sizes import Sizes, find_sizes
from .kernels.triangles import Triangles, find_triangles
from .slots import change_probabilities, chunks, of_columns, partners

_BYTES_A_TRIANGLE = 4


@dataclass(frozen=True)
class ChoiceSets:
    """One operation's scored changes, a column each. slots.py explains slots and orders."""

    rows: Array  # places in the history
    size: Array  # by slot: the nodes that could have been chosen; 1 where the slot is absent
    present: Array  # by slot; a single column where all rows have all slots
    chooser_degree: Array  # by order, before the change
    largest_degree: Array
    mirrored: Array  # whether the chosen node links to its chooser, in a directed network
    plan: Plan

    def blank(self) -> Array:
        """A table to add probabilities to. An absent slot has 1 where the rest of its order is there."""
        table = np.zeros(self.size.shape)
        if not self.present.all():
            table += self._in_an_order & ~self.present
        return table

    def null_probabilities(self, columns: slice = slice(None)) -> Array:
        """Each row's, under `random`."""
        return change_probabilities(of_columns(self._in_an_order, columns) / self.size[:, columns])

    @cached_property
    def _in_an_order(self) -> Array:
        return self.present | partners(self.present) if len(self.size) > 1 else self.present

    @cached_property
    def null_log_likelihood(self) -> float:
        return float(sum(np.log(self.null_probabilities(chunk)).sum() for chunk in chunks(len(self.rows))))

    def count(self, columns: Array | slice = slice(None)) -> int:
        """The choices in these columns. The other order of a link is the same two choices."""
        one_order = self.present[:: 2 if len(self.size) == 4 else 1]
        return int(np.count_nonzero(np.broadcast_to(one_order, (len(one_order), len(self.rows)))[:, columns]))

    @cached_property
    def choices(self) -> int:
        return self.count()

    def plans(self) -> list[Plan]:
        """For a tracker that keeps neighbours in one direction only: mirrored choices need their own."""
        if not self.mirrored.any():
            return [self.plan]
        mirrored = np.zeros_like(self.plan.scored)
        mirrored[self.rows[self.mirrored]] = True
        return [
            self.plan._replace(scored=self.plan.scored & ~mirrored),
            self.plan._replace(scored=mirrored, mirrored=True),
        ]


class Choices(Storable):
    """A history's scored choices, by operation; or a fixed sample of about `most` changes of each."""

    def __init__(self, history: History, most: int | None = None) -> None:
        # A copy, so that the choices can be remembered for as long as the original lives, and no longer.
        self.history = history.head(len(history))
        self._ticks = history.ticks
        self.recordings: dict[str, Recording | None] = {}  # see recordings.py
        events, roles, nodes = history.operation, history.roles, history.nodes
        self._roles, self._rules = roles, history.rules
        self._instead = np.zeros((0, 0), np.int32)
        removed, repeated = (np.flatnonzero(is_event(events, own)) for own in (Event.REMOVAL, Event.REPEAT))
        self._touched = touches(history.source, history.target, nodes)
        self._removed = touches(history.source[removed], history.target[removed], nodes)
        self._added = (
            self._touched - self._removed - touches(history.source[repeated], history.target[repeated], nodes)
        )
        scored = [self._scored(is_operation(events, roles, name), most) for name in OPERATIONS]
        sizes, largest = find_sizes(self.changes, scored, nodes, len(removed) > 0)
        self.population = Population(
            nodes,
            history.attributes,
            history.directed,
            largest + 1,
            modes=history.modes,
            history=self.history,
        )
        self.sets = {
            name: self._sets(name, own, size)
            for name, own, size in zip(OPERATIONS, scored, sizes, strict=True)
        }
        if self.population.has_turnover:
            self._count_the_present()

    def _count_the_present(self) -> None:
        """Sizes count every node. Only the total under `random` knows which neighbours have left."""
        from .replays import weights_and_totals

        for name, sets in self.sets.items():
            if len(sets.rows):
                np.copyto(sets.size, weights_and_totals(self, name, RANDOM)[1], "unsafe", sets.present)

    def _scored(self, scored: Array, most: int | None) -> Array:
        scored[: self.history.warmup] = False
        if most and (count := np.count_nonzero(scored)) > most:
            chance, starts = np.random.default_rng(0).random(len(scored)), self.history.act_starts
            scored &= (
                chance if starts is None else chance[np.cumsum(starts) - 1]
            ) < most / count  # whole acts
        return scored

    def _sets(self, name: str, scored: Array, found: Sizes) -> ChoiceSets:
        plan = Plan(
            scored,
            stop=int(found.rows.max(initial=-1)) + 1,
            ahead=math.isqrt(2 * len(scored)) + 1 if self._rules.grouped else 0,
            mirrored=False,
            newcomers=name == "new" and not self._rules.waits,
            removals=name == "remove",
            links=self._added,
            updates=self._touched,
            queries=found.queries + self._removed,  # see `is_query`
        )
        roles, slots = self._roles[found.rows], len(found.size)
        present = np.ones((slots, 1), np.bool_)
        if slots > 1 and self.history.acts != "link":
            present = np.stack([has_slot(roles, slot, slots) for slot in range(slots)])
            found.size[~present] = 1
            present = present[:, :1] if present.size and present.all() else present
        mirrored = (roles & REVERSED != 0) & self.history.directed
        return ChoiceSets(
            found.rows, found.size, present, found.chooser_degree, found.largest_degree, mirrored, plan
        )

    @property
    def changes(self) -> Changes:
        history = self.history
        return Changes(
            history.source,
            history.target,
            history.operation,
            self._roles,
            self._ticks,
            self._rules,
            self._instead,
        )

    def chosen(self, operation: str) -> Array:
        """The node that was chosen, by slot and scored change. An absent slot has either end."""
        sets = self.sets[operation]
        if len(self._instead):
            return self._instead[: len(sets.size), sets.rows]
        roles, ends = (
            self._roles[sets.rows],
            np.stack([self.history.source[sets.rows], self.history.target[sets.rows]]),
        )
        one, other = np.where(roles & REVERSED != 0, ends[::-1], ends)
        if operation == "new":
            return np.where(roles & SECOND != 0, other, one)[None]
        return np.stack([one, other] if self.history.directed else [one, other, other, one])

    def with_chosen(self, nodes: Array) -> Choices:
        """The same choice sets in the same network, but as if these had been chosen, by slot and row."""
        changed = copy(self)
        changed._instead, changed.recordings = nodes, dict.fromkeys(OPERATIONS)
        return changed

    @property
    def weighs_any_pair(self) -> bool:
        """Whether a term of the pair is asked about more than each new link's own two ends."""
        return self._rules.repeats or self.are_probes

    @property
    def are_probes(self) -> bool:
        return len(self._instead) > 0

    def with_attribute(self, name: str, values: Array) -> Choices:
        """The same choices, among nodes that have one more attribute."""
        changed = copy(self)
        changed.history = replace(self.history, attributes={**self.history.attributes, name: values})
        changed.population = replace(self.population, attributes=changed.history.attributes)
        return changed

    def blank_graph(self) -> Graph:
        """One with room for the whole history."""
        history = self.history
        return blank_graph(history.nodes, len(history), len(history), history.removals > 0, history.directed)

    @cached_property
    def nodes_reaching(self) -> Array:
        """By degree, the nodes that can have reached it and no more."""
        largest = self.population.largest_degree
        return np.bincount(self._added.clip(max=largest), minlength=largest + 1)

    @cached_property
    def incidence(self) -> Incidence:
        return incidence(self.history.source, self.history.target, self.history.nodes)

    @cached_property
    def oriented_links(self) -> OrientedLinks:
        return orient_links(self.history.source, self.history.target, self._touched)

    @cached_property
    def links_at(self) -> Incidence:
        """Each node's oriented links."""
        links = self.oriented_links
        owner = np.repeat(np.arange(self.history.nodes, dtype=np.int32), np.diff(links.start[:-1]))
        return incidence(owner, links.far_end, self.history.nodes)

    @cached_property
    def triangles(self) -> Triangles:
        history, expected = self.history, 0
        # m links make under m**1.5 / 2 triangles. Where so many would not fit, they are counted first.
        if not history.removals and _BYTES_A_TRIANGLE * len(history) ** 1.5 / 2 > memory():
            expected = count_triangles(history)
            what = f"Listing this network's {expected:,} triangles"
            require_memory(_BYTES_A_TRIANGLE * expected, what, "Leave out triangle and common_neighbours")
        return find_triangles(history.source, history.target, history.operation, self.blank_graph(), expected)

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
                "as with warmup={'links': 1}; by default it takes every link at the earliest time. "
                "A node can't be chosen at the time of its own arrival, unless ties='file' says that the "
                "rows' order is real."
            )


_EXTRACTED: WeakKeyDictionary[History, Choices] = WeakKeyDictionary()


@shows_progress("Extracting choices")
def extract_choices(history: History | Choices) -> Choices:
    """The history's choices, worked out once. `evaluate`, `fit` and `profile` take them in its place.

    Parameters
    ----------
    history : a history; or its choices, which come back as they are.
    """
    if isinstance(history, Choices):
        return history
    if require_history("history", history) not in _EXTRACTED:
        _EXTRACTED[history] = Choices(history)
    return _EXTRACTED[history]
