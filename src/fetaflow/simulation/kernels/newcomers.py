"""Faster loops for the commonest growth: newcomers only, choosing by a single term.

No weight in a newcomer's choice set changes while it chooses, so it draws from the network as it was before
it came, and rejects a node that it has drawn already. Each loop returns the row reached. Where a hub makes it
reject too much it stops early, and the general loop takes over; the law is the same either way.
A loop can be called for one span of whole newcomers after another: `now` carries its counts over.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fetaflow.compiled.arrays import Array, record
from fetaflow.compiled.decorators import inlined, kernel, wide
from fetaflow.compiled.events import Event
from fetaflow.compiled.prefetching import FITS_CACHE, prefetch
from fetaflow.compiled.sum_tree import pick
from fetaflow.compiled.term_tables import Terms
from fetaflow.compiled.weights import linear_decay

from .bands import Bands, band_starts, cross, enter, sum_masses, with_starts

LONGEST_RUN = 64  # links of one newcomer
NOW = record([("nodes", np.int64), ("rejected", np.int64)])
_WIDEST_RATIO = 1.3
_NODE_BITS = 32
_ONE_LINK = 1 << _NODE_BITS
_LEAD = 24  # draws: a whole number of tries, of one draw or of three


def running_ahead(rng: Generator) -> Generator:
    """A copy of the generator that is some draws ahead. Drawn from in step, it says what to prefetch."""
    ahead = deepcopy(rng)
    ahead.random(_LEAD)
    return ahead


@inlined
def _is_chosen(target: Array, run_start: int, row: int, node: int) -> bool:
    chosen = False
    for earlier in range(run_start, row):
        chosen |= target[earlier] == node
    return chosen


@inlined
def _gives_up(rejected: int, row: int, run_start: int) -> bool:
    return rejected > 10_000 + 4 * row or row - run_start == LONGEST_RUN


@kernel
def attach_by_link_ends(
    source: Array,
    target: Array,
    events: Array,
    first: int,
    now: Array,
    decay: float,
    rng: Generator,
    ahead: Generator,
) -> int:
    """An end of an earlier link: any for `degree`, or a recent one for `activity`, which has a `decay`."""
    nodes, rejected, run_start, reach = now[0].nodes, now[0].rejected, first, 0.0
    for row in range(first, len(events)):
        if events[row] == Event.ARRIVAL:
            nodes, run_start = nodes + 1, row
            reach = np.expm1(-decay * row) if decay else 0.0
        while True:
            if _gives_up(rejected, row, run_start):
                return row
            if decay:
                back = 2 * int(-np.log1p(rng.random() * reach) / decay) + (rng.random() < 0.5)
            else:
                back, later = int(rng.random() * 2 * run_start), int(ahead.random() * 2 * (run_start + _LEAD))
                prefetch(source if later & 1 else target, run_start + _LEAD - 1 - (later >> 1))
            link = np.uint64(max(run_start - 1 - (back >> 1), 0))
            node = (source if back & 1 else target)[link]
            if not _is_chosen(target, run_start, row, node):
                break
            rejected += 1
        source[row], target[row] = nodes - 1, node
    now[0].nodes, now[0].rejected = nodes, rejected
    return len(events)


@kernel
def attach_by_aged_ends(
    source: Array,
    target: Array,
    events: Array,
    first: int,
    now: Array,
    runs: Array,
    widest: int,
    term: Terms,
    rng: Generator,
    ahead: Generator,
) -> int:
    """For `degree` times a decay and a factor of at most 1 for each node. Node i's links start at `runs[i]`.

    Both ends of a link are at least as old as the newcomer that made it. So draw an earlier newcomer by a
    bound on its decay, then an end of one of its links, and accept that by its own weight over the bound.
    """
    settings, newest = term.settings[0], now[0].nodes - 1
    decay = settings.age_rate * np.log(2)
    horizon = int((1 - settings.floor) / settings.slope) + 1 if settings.slope else len(runs)
    rejected, run_start, young, reach = now[0].rejected, first, 0, 0.0
    prefetching = len(runs) >= FITS_CACHE and not decay
    for row in range(first, len(events)):
        if events[row] == Event.ARRIVAL:
            young = min(horizon, newest)
            reach = np.expm1(-decay * newest) if decay else young + settings.floor * (newest - young)
            newest, run_start = newest + 1, row
        while True:
            if _gives_up(rejected, row, run_start):
                return row
            lag, bound = _lag(rng.random() * reach, decay, young, settings.floor)
            maker, slot = max(newest - 1 - lag, 1), int(rng.random() * 2 * widest)
            link = runs[maker] + (slot >> 1)
            if prefetching:
                later = newest - _lag(ahead.random() * reach, decay, young, settings.floor)[0]
                prefetch(source if int(ahead.random() * 2 * widest) & 1 else target, (later - 1) * widest)
                prefetch(runs, later)
                prefetch(term.by_node[0], later)
            if link < runs[maker + 1]:
                if prefetching:
                    ahead.random()
                node = (source if slot & 1 else target)[link]
                # The first two nodes arrive together.
                weight = (
                    np.exp(decay * (max(node, 1) - maker))
                    if decay
                    else linear_decay(term, 0, newest - max(node, 1))
                )
                weight *= term.by_node[0, node] if settings.uses_nodes else 1.0
                if rng.random() * bound < weight and not _is_chosen(target, run_start, row, node):
                    break
            rejected += 1
        source[row], target[row] = newest, node
    now[0].nodes, now[0].rejected = newest + 1, rejected
    return len(events)


@inlined
def _lag(place: float, decay: float, young: int, floor: float) -> tuple[int, float]:
    """The inverse CDF of the decay: how many newcomers back to go, and the bound on the decay there."""
    if decay:
        return int(-np.log1p(place) / decay), 1.0
    return (int(place), 1.0) if place < young else (int(young + (place - young) / floor), floor)


class _ByDegree(NamedTuple):
    bands: Bands  # an entry is a node and its degree, so that a draw reads memory once
    by_degree: Array
    tops: Array  # by band
    masses: Array  # 0, and then the bands' running sums
    drawn: Array  # the places that the newest node has drawn


def by_degree_state(degree: Array, nodes_to_come: int, by_degree: Array) -> _ByDegree:
    """`degree` is that of the nodes so far, and `by_degree` a table of weights that reaches past it."""
    starts, nodes = band_starts(by_degree[None], _WIDEST_RATIO), np.argsort(-degree, kind="stable")
    entries = np.empty(len(degree) + nodes_to_come, np.int64)
    entries[: len(degree)] = degree[nodes] * _ONE_LINK + nodes
    end, none = np.searchsorted(-degree[nodes], -starts, side="right"), np.zeros(0, np.int32)
    return _ByDegree(
        with_starts(Bands(none, end, entries, none), starts, len(by_degree)),
        by_degree,
        np.maximum.reduceat(by_degree, starts),
        np.zeros(len(starts) + 1),
        np.empty(LONGEST_RUN, np.int64),
    )


@kernel
def attach_by_degree(
    source: Array,
    target: Array,
    events: Array,
    first: int,
    now: Array,
    state: _ByDegree,
    rng: Generator,
    ahead: Generator,
) -> int:
    bands, by_degree, tops, masses, drawn = state
    rejected, run_start, used = now[0].rejected, first, 1
    for row in range(first, len(events)):
        if events[row] == Event.ARRIVAL:
            while bands.end[used] > 0:
                used += 1
            if used == len(tops):  # the table is about to end
                return row
            run_start = row
            sum_masses(bands, tops, masses[:0], masses[1 : used + 1])
        while True:
            if _gives_up(rejected, row, run_start) or masses[used] == 0:
                return row
            if len(bands.order) >= 5 * FITS_CACHE:
                prefetch(bands.order, _locate(state, used, ahead.random())[1])
            band, place, rest = _locate(state, used, rng.random())
            node, degree = bands.order[place] & (_ONE_LINK - 1), np.uint64(bands.order[place] >> _NODE_BITS)
            if rest * tops[band] < by_degree[degree] and not _is_chosen(target, run_start, row, node):
                break
            rejected += 1
        source[row], target[row], drawn[row - run_start] = bands.end[0], node, place
        if row + 1 == len(events) or events[row + 1] != Event.FURTHER_LINK:
            _finish_arrival(bands, drawn, row + 1 - run_start)
    now[0].rejected = rejected
    return len(events)


@inlined
def _locate(state: _ByDegree, used: int, uniform: float) -> tuple[int, np.uint64, float]:
    """A band by its mass, a place in it, and what is left of the uniform number, which is uniform again."""
    end, masses = state.bands.end, state.masses
    band = pick(masses[1 : used + 1], uniform)
    rest = (uniform * masses[used] - masses[band]) / state.tops[band]
    return band, np.uint64(min(end[band + 1] + int(rest), end[band] - 1)), rest - int(rest)


@inlined
def _finish_arrival(bands: Bands, drawn: Array, links: int) -> None:
    """Raise the degrees of the nodes that the newcomer chose, and put the newcomer in its band."""
    for choice in range(links):
        here = drawn[choice]
        entry = bands.order[here] + _ONE_LINK
        degree = np.uint32(entry >> _NODE_BITS)
        old, new = wide(bands.of_degree[np.uint32(degree - 1)]), wide(bands.of_degree[degree])
        there = cross(bands, entry, here, old, new)
        for later in range(choice + 1, links):  # the swap may have moved another of its choices
            drawn[later] = here if drawn[later] == there else drawn[later]
    newcomer = links * _ONE_LINK + bands.end[0]
    here = enter(bands, newcomer)
    for band in range(bands.of_degree[links]):
        here = cross(bands, newcomer, here, wide(band), wide(band) + 1)
