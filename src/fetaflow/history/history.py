"""The history of a network, real or grown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import networkx as nx

from fetaflow import readers
from fetaflow.compiled.acts import Rules
from fetaflow.compiled.arrays import Array, read_only
from fetaflow.compiled.events import (
    ADMITS,
    FIRST,
    INWARD,
    NEW,
    SECOND,
    STARTS_ACT,
    Event,
    is_event,
    is_operation,
)
from fetaflow.compiled.incidence import touches
from fetaflow.displayable import Displayable
from fetaflow.errors import FetaflowError, whole_number
from fetaflow.storable import Storable

from .attribute_changes import settled_changes, split_by_time
from .attributes import node_attributes
from .clock import Clock
from .context import Context
from .kernels.numbering import first_of_link
from .kernels.roles import find_roles
from .names import node_names
from .node_tables import with_matches


@dataclass(frozen=True, eq=False, repr=False)
class History(Storable, Displayable):
    """A network's changes, in order. The first `warmup` of them make the starting graph.

    Nodes are numbered in order of arrival. Its arrays are read-only, since kernels trust them.
    Make one with `prepare`, `grow` or `evolve`.
    """

    source: Array
    target: Array
    operation: Array  # an `Event` for each change
    time: Array | None
    warmup: int
    given_names: pd.Index = field(default_factory=lambda: pd.Index([], dtype="int64"))  # of the first nodes
    directed: bool = False
    attributes: Mapping[str, Array] = field(default_factory=dict)
    step_starts: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # rows, where it was evolved
    dropped: Mapping[str, int] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    both_ways: float = 0.0  # if undirected, the share of links that the events added in both directions
    acts: str = "link"
    act_starts: Array | None = None  # by row; None where each link is an act
    modes: int = 1
    repeats: str = "drop"
    ties: str = "file"  # "shuffle" where the order within a time is made up
    context: Context = field(default_factory=Context)

    def __post_init__(self) -> None:
        for name in ("source", "target", "operation", "time", "step_starts", "act_starts"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, read_only(getattr(self, name)))
        attributes = {name: read_only(values) for name, values in self.attributes.items()}
        object.__setattr__(self, "attributes", attributes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()  # copied and unpickled arrays are writable

    def __len__(self) -> int:
        return len(self.source)

    def __repr__(self) -> str:
        links = f"{self.links:,}{' directed' * self.directed} links"
        return f"<History: {self.nodes:,} nodes, {links}, warm-up {self.warmup:,} of {len(self):,}>"

    @cached_property
    def nodes(self) -> int:
        if self.context.roster is not None:
            return len(self.context.roster)
        return int(max(self.source.max(initial=-1), self.target.max(initial=-1))) + 1

    @cached_property
    def links(self) -> int:
        return len(self) - 2 * self.removals - int(np.count_nonzero(is_event(self.operation, Event.REPEAT)))

    @cached_property
    def removals(self) -> int:
        return int(np.count_nonzero(is_event(self.operation, Event.REMOVAL)))

    @property
    def starts_act(self) -> Array:
        """Which rows are the first of an act."""
        return np.ones(len(self), np.bool_) if self.act_starts is None else self.act_starts

    @cached_property
    def rules(self) -> Rules:
        """What a choice is here, as kernels take it."""
        mode = np.zeros(self.nodes if self.modes == 2 else 0, np.int8)
        if self.modes == 2:
            mode[self.target if self.context.roster is None else self.context.roster > 0] = 1
        waits = self.acts != "link" or self.ties == "shuffle" or self.founders > 0
        turnover = self.context.turnover(self.clock.origin)
        time = self.clock.times if len(turnover) else np.zeros(0)
        grouped, repeats = self.acts == "group", self.repeats == "keep"
        return Rules(self.directed, grouped, repeats, waits, read_only(mode), self.founders, turnover, time)

    @property
    def founders(self) -> int:
        """The nodes that are there before any link: all or none."""
        return 0 if self.context.roster is None else self.nodes

    @property
    def present(self) -> str:
        """When a node can be chosen: once "linked", "always", or in its "spells"."""
        return "linked" if not self.founders else "always" if self.context.spells is None else "spells"

    @cached_property
    def clock(self) -> Clock:
        return Clock(self.time)

    @property
    def ticks(self) -> Array:
        """The clock of ages at each change: it ticks for each arrival and each step of evolution."""
        tick = nodes_after(self.operation)
        if len(self.step_starts):
            tick += np.cumsum(np.bincount(self.step_starts, minlength=len(tick))[: len(tick)], dtype=np.int32)
        return tick

    @property
    def births(self) -> Array:
        """The tick at which each node arrived."""
        return np.repeat(self.ticks, np.diff(nodes_after(self.operation), prepend=0))

    @cached_property
    def roles(self) -> Array:
        """For each row, the choices that it stands for: see compiled/events.py."""
        roles = self.starts_act * np.int8(STARTS_ACT | ADMITS)
        if self.ties == "shuffle" and self.time is not None:
            roles[1:][self.time[1:] == self.time[:-1]] &= ~ADMITS
        by_target, rules = self.acts == "target", self.rules
        ends = (self.target, self.source) if by_target else (self.source, self.target)
        find_roles(
            *ends, self.operation, by_target, self.directed, rules.grouped, rules.waits, rules.founders, roles
        )
        return read_only(roles)

    @property
    def rows_read(self) -> int:
        return len(self) + sum(self.dropped.values())

    @cached_property
    def names(self) -> pd.Index:
        """The nodes' names. Grown nodes count on from numbered ones, and are `new-1`, ... beside text."""
        return node_names(self.given_names, self.nodes)

    @property
    def tied_share(self) -> float:
        """The share of scored changes whose time equals another's, so that their order is made up."""
        if self.time is None or self.warmup == len(self):
            return 0.0
        same = self.time[1:] == self.time[:-1]
        return float((np.r_[False, same] | np.r_[same, False])[self.warmup :].mean())

    def operation_counts(self) -> dict[str, int]:
        """The changes after the warm-up, by operation. An `unscored` one is no choice of anyone's."""
        events, roles = self.operation[self.warmup :], self.roles[self.warmup :]
        is_pair = is_event(events, Event.PAIR)
        rows = {
            "new": is_operation(events, roles, "new"),
            "inner": is_operation(events, roles, "inner"),
            "pair": is_pair,
            "remove": is_operation(events, roles, "remove"),
            "unscored": (roles & (FIRST | SECOND) == 0) & ~is_pair,
        }
        return {name: int(np.count_nonzero(own)) for name, own in rows.items()}

    def head(self, changes: int) -> History:
        """The history as it stood after so many `changes`."""
        changes = whole_number("changes", changes, 0)
        head = replace(
            self,
            source=self.source[:changes],
            target=self.target[:changes],
            operation=self.operation[:changes],
            time=None if self.time is None else self.time[:changes],
            warmup=min(self.warmup, changes),
            step_starts=self.step_starts[self.step_starts < changes],
            act_starts=None if self.act_starts is None else self.act_starts[:changes],
        )
        return replace(head, context=self.context.among(head.nodes)) if self.context else head

    @property
    def steps(self) -> int:
        """The steps of evolution after the warm-up."""
        return int(np.count_nonzero(self.step_starts >= self.warmup))

    def at_step(self, step: int) -> History:
        """A snapshot of an evolved network after so many steps; `step` 0 is its start."""
        if whole_number("step", step, 0) > self.steps:
            raise FetaflowError(f"There is no step {step:,}: this history was evolved for {self.steps:,}.")
        return self.head(np.r_[self.step_starts[self.step_starts >= self.warmup], len(self)][int(step)])

    def with_attributes(self, attributes: Any, seed: int | None = 0) -> History:
        """The history with values for its nodes, for `attribute`, `category` and `same` to use.

        `attributes` is a table or a file with the nodes' names first; or it maps each attribute's name to a
        distribution (a name such as "uniform", or one of SciPy's), a file, values by node name (a mapping
        or a Series), or values in order of arrival. `seed` is for the distributions.
        A table that has times, and several rows for a node, gives values that change.
        """
        attributes, changes = split_by_time(attributes, self.names, self.clock)
        reading = self.reading
        if isinstance(attributes, pd.DataFrame) and len(self.given_names):
            reading = with_matches(reading, attributes, self.given_names[: self.nodes])
        values = node_attributes(attributes, self, self.nodes, np.random.default_rng(seed))
        changes = settled_changes(changes, self.context.attribute_changes, attributes, values)
        context = replace(self.context, attribute_changes=changes)
        return replace(self, attributes=values, reading=reading, context=context)

    def rows_between(self, since: Any, until: Any) -> tuple[int, int]:
        """The rows from time `since` to before `until`; None is an open end. Without times, they are rows."""
        times = pd.Series(np.arange(len(self)) if self.time is None else self.time, copy=False)
        first, last = (None if time is None else readers.parse_time(time, times) for time in (since, until))
        if first is not None and last is not None and first >= last:
            raise FetaflowError(
                f"A model's switches must be in order of time: {since} is not before {until}."
            )
        start = 0 if first is None else int((times < first).sum())
        return start, len(self) if last is None else int((times < last).sum())

    def schedule(self) -> Array:
        """The events as an outer model takes them, with directed links to newcomers marked."""
        events = np.where(is_event(self.operation, Event.REPEAT), np.int8(Event.INNER_LINK), self.operation)
        if self.directed:  # a newcomer has the highest number
            events |= (is_event(events, *NEW) & (self.source < self.target)) * np.int8(INWARD)
        return events

    def final_links(self) -> tuple[Array, Array]:
        """The ends of the links that are there at the end, as node numbers."""
        if self.links == len(self):
            return self.source, self.target
        rows = self.surviving_rows()
        return self.source[rows], self.target[rows]

    def surviving_rows(self) -> Array:
        """The rows that added the links that are there at the end."""
        if not self.removals:
            return np.flatnonzero(~is_event(self.operation, Event.REPEAT))
        backwards = first_of_link(self.source[::-1].copy(), self.target[::-1].copy(), self.directed)
        is_last = (backwards == np.arange(len(self), dtype=np.int32))[::-1]
        return np.flatnonzero(is_last & ~is_event(self.operation, Event.REMOVAL))

    def degrees(self) -> Array:
        """The final degree of each node."""
        added = (self.source, self.target) if self.removals else self.final_links()
        degree = touches(*added, self.nodes).astype(np.int64)
        if self.removals:
            removed = is_event(self.operation, Event.REMOVAL)
            degree -= 2 * touches(self.source[removed], self.target[removed], self.nodes)
        return degree

    def growth_curve(self, points: int = 200) -> pd.DataFrame:
        """Nodes and links at so many evenly spaced `points`, and at the end of the warm-up."""
        changes = np.union1d(np.linspace(1, len(self), points).round().astype(int), [max(self.warmup, 1)])
        return pd.DataFrame(
            {
                "change": changes,
                "time": np.nan if self.time is None else self.time[changes - 1],
                "nodes": self.founders + nodes_after(self.operation)[changes - 1],
                "links": links_after(self.operation)[changes - 1],
                "warmup": changes <= self.warmup,
            }
        )

    def to_frame(self) -> pd.DataFrame:
        """The changes as events: source, target, time; and group and action, where they are needed."""
        time = np.nan if self.time is None else self.time
        frame = pd.DataFrame(
            {"source": self.names[self.source], "target": self.names[self.target], "time": time}
        )
        if self.needs_groups():
            frame["group"] = np.cumsum(self.starts_act)
        if self.removals:
            frame["action"] = pd.Index(["add", "remove"])[
                is_event(self.operation, Event.REMOVAL).astype(np.int8)
            ]
        return frame

    def needs_groups(self) -> bool:
        """Whether times and ends don't tell the acts: teams, or two messages from a source at once."""
        if self.acts in ("link", "group") or not len(self):
            return self.acts == "group"
        leader = getattr(self, self.acts)
        if self.time is None:
            return bool((self.starts_act[1:] & (leader[1:] == leader[:-1])).any())
        # A grown history's start shares time 0. Its acts matter only if merging them would lose a repeat.
        later = self.time > self.time[0]
        firsts = self.starts_act & (later | is_event(self.operation[~later], Event.REPEAT).any())
        return bool(pd.DataFrame({"leader": leader[firsts], "time": self.time[firsts]}).duplicated().any())

    def to_networkx(self) -> nx.Graph:
        """The final network, with isolated nodes, the nodes' attributes and the links' times."""
        graph, names = nx.DiGraph() if self.directed else nx.Graph(), self.names.tolist()
        graph.add_nodes_from(names)
        for name, values in self.attributes.items():
            pairs = zip(names, values.tolist(), strict=False)
            nx.set_node_attributes(graph, {node: value for node, value in pairs if value is not None}, name)
        rows = self.surviving_rows()
        ends = self.names[self.source[rows]].tolist(), self.names[self.target[rows]].tolist()
        if self.time is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, pd.Index(self.time[rows]).tolist(), strict=True), "time")
        return graph

    def write(self, path: str | Path, format: str | None = None) -> None:
        """Export the changes to `path`, for other tools. `save` keeps the rest of the history too.

        `format` is "csv", "parquet", "feta" or "graphml"; by default, the file's suffix says.
        """
        readers.write_events(self.to_frame(), path, format, self.directed, self.modes)


def require_history(what: str, value: object) -> History:
    if not isinstance(value, History):
        raise FetaflowError(
            f"{what} must be a history, not a {type(value).__name__}: pass it through prepare."
        )
    return value


def nodes_after(operation: Array) -> Array:
    arrivals = np.zeros(len(Event), np.int32)
    arrivals[[Event.ARRIVAL, Event.PAIR]] = 1, 2
    return np.cumsum(arrivals[operation], dtype=np.int32)


def links_after(operation: Array) -> Array:
    steps = np.ones(len(Event), np.int8)
    steps[[Event.REMOVAL, Event.REPEAT]] = -1, 0
    return np.cumsum(steps[operation], dtype=np.int32)
