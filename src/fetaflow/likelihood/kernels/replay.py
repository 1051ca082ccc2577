"""The replay: one pass over a history, which shows a tracker each change and each scored choice.

A tracker keeps whatever sums it needs. compiled/acts.py says which choices a row stands for.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from fetaflow.compiled.acts import (
    Acts,
    Choice,
    Rules,
    begin_row,
    blank_acts,
    choice_at,
    choices_stop,
    has_slot,
    note_picks,
    slot_count,
)
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import kernel, method_call, shared, wide
from fetaflow.compiled.events import Event
from fetaflow.compiled.packing import packed
from fetaflow.progress import Pace

# What a chunk of rows gives stays in the processor's cache. A power of two would make its rows collide there.
_CHUNK_ROWS = 30_000
WEIGHT, TOTAL = range(2)  # of the chosen node, and over its choice set


class Changes(NamedTuple):
    """A history's arrays."""

    source: Array
    target: Array
    event: Array
    role: Array
    tick: Array
    rules: Rules
    instead: Array  # by slot and row: a node to weigh in place of the one that was chosen. Usually empty


class Change(NamedTuple):
    row: int
    source: int
    target: int
    event: int
    sign: int  # 1 for a link that is added, -1 for one that is removed, 0 for a repeat
    directed: bool
    acts: Acts


class Plan(NamedTuple):
    """What a replay is to score, and the counts that let a tracker lay out its memory beforehand."""

    scored: Array  # by row; all are of one operation
    stop: int  # no row from here on is scored
    ahead: int  # a bound on the choices that a group makes before its first link
    mirrored: bool  # as every scored choice is
    newcomers: bool  # the operation is `new`, and a newcomer chooses only while it arrives
    removals: bool  # the operation is `remove`
    links: Array  # by node: those ever added at it
    updates: Array  # by node: how often its weight may change
    queries: Array  # by node: how often the total over its neighbours is needed


class Tracker(Protocol):
    """A `NamedTuple` of arrays with these methods, which are compiled into the replay."""

    def prepare(self, changes: Changes, change: Change) -> None:
        """Get ready for a change. It may prefetch for later ones."""

    def choose(self, change: Change, choice: Choice, column: int) -> None:
        """Take note of a scored choice, before the change. `column` counts the chunk's scored rows."""

    def apply(self, change: Change) -> None:
        """Add or remove the link."""


@method_call
def prepare(tracker: Tracker, changes: Changes, change: Change) -> None:
    tracker.prepare(changes, change)


@method_call
def choose(tracker: Tracker, change: Change, choice: Choice, column: int) -> None:
    tracker.choose(change, choice, column)


@method_call
def apply(tracker: Tracker, change: Change) -> None:
    tracker.apply(change)


@shared
def tail_and_head(change: Change, mirrored: bool) -> tuple[int, int]:
    """The link makes the head a neighbour of the tail; and the other way round too, unless it is directed."""
    return (change.target, change.source) if mirrored else (change.source, change.target)


def _replay(
    changes: Changes, scored: Array, acts: Acts, tracker: Tracker, first: int, stop: int, column: int
) -> int:
    directed = acts.rules.directed
    for row in range(first, stop):
        begin_row(acts, changes.role[row], row)
        source, target, event = _link(changes, row)
        sign = -1 if event == Event.REMOVAL else 0 if event == Event.REPEAT else 1
        change = Change(row, source, target, event, sign, directed, acts)
        prepare(tracker, changes, change)
        for own in range(row, choices_stop(acts, changes.role, row)):  # this row, or all of a group's
            (one, other, own_event), role = _link(changes, own), wide(changes.role[own])
            if scored[own]:
                slots = slot_count(role, directed)
                for slot in range(slots):
                    if has_slot(role, slot, slots):
                        choice = choice_at(acts, own, role, own_event, one, other, slot)
                        choose(tracker, change, _or_instead(changes, choice), column)
                column += 1
            note_picks(acts, role, one, other)
        apply(tracker, change)
        acts.now[0].arrived = max(acts.now[0].arrived, source + 1, target + 1)
    return column


@shared
def _link(changes: Changes, row: int) -> tuple[int, int, int]:
    """By way of unsigned numbers, so that the compiler needs no test for a negative index at each use."""
    return (
        wide(np.uint32(changes.source[row])),
        wide(np.uint32(changes.target[row])),
        wide(changes.event[row]),
    )


@shared
def _or_instead(changes: Changes, choice: Choice) -> Choice:
    row, slot, chooser, chosen, among, mode, mirrored = choice
    chosen = wide(changes.instead[slot, row]) if len(changes.instead) else chosen
    return Choice(row, slot, chooser, chosen, among, mode, mirrored)


@cache
def _replay_for(tracker: type) -> Any:
    return kernel(_replay, variant=tracker.__name__)


def runner(changes: Changes, scored: Array, acts: Acts, tracker: Tracker) -> Callable[[int, int], int]:
    """It takes the rows to go through, and counts those scored. A tracker that is no tuple is plain Python."""
    through, pace = partial(_replay, changes, scored, acts, tracker), Pace()
    if isinstance(tracker, tuple):
        kind: type = type(tracker)
        through = partial(_replay_for(kind), packed(changes), scored, packed(acts), packed(tracker))

    def run(first: int, stop: int) -> int:
        columns = 0
        for span in pace.spans(first, stop):
            columns = through(*span, columns)
        return columns

    return run


def replay(changes: Changes, scored: Array, tracker: Tracker, nodes: int) -> int:
    """Go through the whole history, and count the nodes admitted by its end."""
    acts = blank_acts(changes.rules, nodes)
    runner(changes, scored, acts, tracker)(0, len(scored))
    return int(acts.now[0].admitted)


def blank_chunk(terms: int, slots: int, plan: Plan) -> Array:
    """Where a tracker writes: by term, slot, `WEIGHT` or `TOTAL`, and column."""
    return np.zeros((terms, slots, 2, min(_CHUNK_ROWS + plan.ahead, plan.stop)))


def in_chunks(changes: Changes, plan: Plan, tracker: Any) -> Iterator[Array]:
    """The tracker's `found`, a chunk of rows at a time. Each chunk overwrites the one before."""
    run = runner(changes, plan.scored, blank_acts(changes.rules, len(plan.links)), tracker)
    for first in range(0, plan.stop, _CHUNK_ROWS):
        yield tracker.found[..., : run(first, min(first + _CHUNK_ROWS, plan.stop))]
