"""Exposure: for each node, the sum of a rate over the choices whose choice set held it.

It is a total over a choice set, transposed. A choice adds its rate to each of the set's parts, with that
part's sign, and a node's exposure is the sum over the parts that it is in. A chooser's rates reach its
neighbours by the links' owners (see oriented_links.py): pushed to the far end, or pulled from it.
"""

from typing import NamedTuple

import numpy as np

from fetaflow.compiled.acts import Choice, Rules, mode_of
from fetaflow.compiled.arrays import Array, aligned_zeros, record
from fetaflow.compiled.decorators import called, inlined, kernel, wide
from fetaflow.compiled.events import NOBODY
from fetaflow.compiled.prefetching import FITS_CACHE, prefetch

from .oriented_links import OrientedLinks, arc, owner_and_place, owns
from .replay import Change, Changes, replay, tail_and_head

_WIDEST_RATES = 1e-8  # the range of rates that one running sum may take
_MOST_FETCHED = 6
_FAR, _MIDDLE, _NEAR = 24, 12, 4  # rows ahead
_NODE = record(
    [
        ("own", np.float64),  # its part as a chooser, and what its neighbours have pushed to it
        ("to_neighbours", np.float64),  # from all its choices so far
        ("at_spell_start", np.float64),  # its exposure then
        ("appeared", np.int64),  # how many of the links that it owns
    ]
)


class _Exposure(NamedTuple):
    links: OrientedLinks
    rates: Array
    restarts: Array  # by row
    is_there: Array  # by arc
    nodes: Array
    everyone: Array  # by mode
    rules: Rules
    mirrored: bool
    ended: Array

    def prepare(self, changes: Changes, change: Change) -> None:
        if len(self.nodes) >= FITS_CACHE and change.row + _FAR < len(changes.source):
            _fetch(self, changes.source, change.row)
            _fetch(self, changes.target, change.row)
        if self.restarts[change.row]:
            _restart(self, change.acts.now[0].admitted_before, change.acts.now[0].arrived)
        for node in range(change.acts.now[0].admitted_before, change.acts.now[0].admitted):
            self.nodes[node].at_spell_start = _so_far(self, wide(node))

    def choose(self, change: Change, choice: Choice, column: int) -> None:
        rate = self.rates[choice.slot, choice.row]
        self.everyone[choice.mode] += choice.among.everyone * rate
        if choice.among.picked:
            for node in change.acts.picked[: change.acts.now[0].picked]:
                self.nodes[node].own += choice.among.picked * rate
        if choice.chooser != NOBODY:
            chooser, first = self.nodes[choice.chooser], self.links.start[choice.chooser]
            chooser.own += choice.among.chooser * rate
            chooser.to_neighbours += choice.among.neighbours * rate
            for link in range(first, first + chooser.appeared):
                self.nodes[self.links.far_end[link]].own += (
                    choice.among.neighbours * rate * self.is_there[2 * link]
                )

    def apply(self, change: Change) -> None:
        now = change.acts.now[0]
        for side, end in enumerate((change.source, change.target)):
            exposure = _so_far(self, end)
            self.ended[side, change.row] = (
                exposure - self.nodes[end].at_spell_start if end < now.admitted else 0.0
            )
            self.nodes[end].at_spell_start = exposure
        if change.sign == 0:
            return
        owner, place = owner_and_place(self.links, change)
        self.nodes[owner].appeared = max(self.nodes[owner].appeared, place + 1)
        tail, head = tail_and_head(change, self.mirrored)
        _change_arc(self, change, tail, head)
        if not change.directed:
            _change_arc(self, change, head, tail)


def exposures(
    changes: Changes, links: OrientedLinks, scored: Array, rates: Array, mirrored: bool = False
) -> tuple[Array, Array]:
    """Each node's exposure in each of its spells, which run from one change of it to the next.

    `rates` are by slot and row. The scored rows must add links, and all be `mirrored` or not. Returns the
    exposure in the spells that each change ends, for its source and its target; and in each last spell.
    """
    nodes, is_there = aligned_zeros(len(links.touches), _NODE), np.zeros(2 * len(links.far_end), np.bool_)
    ended = np.zeros((2, len(scored)))
    tracker = _Exposure(
        links, rates, _restarts(rates), is_there, nodes, np.zeros(2), changes.rules, mirrored, ended
    )
    admitted, last = replay(changes, scored, tracker, len(nodes)), np.zeros(len(nodes))
    _last_spells(tracker, last[:admitted])
    return tracker.ended, last


def _restarts(rates: Array) -> Array:
    """Under ageing the rates fall by many orders of magnitude, and a running sum would lose the later ones.

    So each stretch of rows with like rates starts the sums afresh.
    """
    largest_to_come = np.maximum.accumulate(rates.sum(axis=0)[::-1])
    restarts, level = np.zeros(len(largest_to_come), np.bool_), largest_to_come[-1]
    while 0 < (level := level * _WIDEST_RATES) < np.inf and (
        later := largest_to_come.searchsorted(level, "right")
    ):
        restarts[-later] = True
    return restarts


@called
def _restart(tracker: _Exposure, admitted: int, arrived: int) -> None:
    """Set every sum to 0. What an open spell has had so far is kept in where it started."""
    nodes = tracker.nodes
    for node in range(admitted):
        nodes[node].at_spell_start = min(nodes[node].at_spell_start - _so_far(tracker, node), 0.0)
    for node in range(arrived):
        nodes[node].own = nodes[node].to_neighbours = 0.0
    tracker.everyone[0] = tracker.everyone[1] = 0.0


@inlined
def _fetch(tracker: _Exposure, ends: Array, row: int) -> None:
    """Prefetch in three stages: a later row's end, its list of links, and their far ends."""
    links = tracker.links
    prefetch(tracker.nodes, ends[row + _FAR])
    prefetch(links.start, ends[row + _FAR])
    prefetch(links.touches, ends[row + _FAR])
    prefetch(links.far_end, links.start[ends[row + _MIDDLE]])
    prefetch(tracker.is_there, 2 * links.start[ends[row + _MIDDLE]])
    first = links.start[ends[row + _NEAR]]
    for link in range(first, first + min(tracker.nodes[ends[row + _NEAR]].appeared, _MOST_FETCHED)):
        prefetch(tracker.nodes, links.far_end[link])


@kernel
def _last_spells(tracker: _Exposure, last: Array) -> None:
    for node in range(len(last)):
        last[node] = _so_far(tracker, wide(node)) - tracker.nodes[node].at_spell_start


@inlined
def _change_arc(tracker: _Exposure, change: Change, tail: int, head: int) -> None:
    tracker.is_there[arc(tracker.links, tracker.links.of_row[change.row], tail, head)] = change.sign > 0
    if owns(tracker.links, head, tail):
        # The head pulls the tail's whole sum while the arc is there. Offset the part from before it came,
        # and keep, when it is removed, the part from while it was there.
        tracker.nodes[head].own -= change.sign * tracker.nodes[tail].to_neighbours


@inlined
def _so_far(tracker: _Exposure, node: int) -> float:
    own, first = tracker.nodes[node], tracker.links.start[node]
    parts = own.own
    for link in range(first, first + own.appeared):
        parts += tracker.nodes[tracker.links.far_end[link]].to_neighbours * tracker.is_there[2 * link + 1]
    return tracker.everyone[mode_of(tracker.rules, node)] + parts
