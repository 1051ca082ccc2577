"""Lean loops for the commonest growth: newcomers only, choosing by a single term.

No weight in a newcomer's choice set changes while it chooses, so it draws from the network as it was before
it came. Each loop returns the row reached. Where a hub makes it reject too much it stops early, and the
general loop takes over; the law is the same either way.
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .bands import band_starts
from .choosing import pick
from .codes import ARRIVE, MORE, Array
from .compiling import inlined, kernel
from .memory import FITS_CACHE, prefetch
from .weights import Terms, linear_decay

LONGEST_RUN = 64
_WIDEST_RATIO = 1.3
_LEAD = 24  # draws: a whole number of tries, of one draw or of three


def scout_of(rng: Generator) -> Generator:
    """A copy that runs some draws ahead. Drawn from in step, it says which memory to fetch."""
    scout = deepcopy(rng)
    scout.random(_LEAD)
    return scout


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
    operation: Array,
    first: int,
    nodes: int,
    decay: float,
    rng: Generator,
    scout: Generator,
) -> int:
    """An end of an earlier link: any for `degree`, or a recent one for `activity`, which has a `decay`."""
    rejected, run_start, reach = 0, first, 0.0
    for row in range(first, len(operation)):
        if operation[row] == ARRIVE:
            nodes, run_start = nodes + 1, row
            reach = np.expm1(-decay * row) if decay else 0.0
        while True:
            if _gives_up(rejected, row, run_start):
                return row
            if decay:
                back = 2 * int(-np.log1p(rng.random() * reach) / decay) + (rng.random() < 0.5)
            else:
                back, later = int(rng.random() * 2 * run_start), int(scout.random() * 2 * (run_start + _LEAD))
                prefetch(source if later & 1 else target, run_start + _LEAD - 1 - (later >> 1))
            link = np.uint64(max(run_start - 1 - (back >> 1), 0))
            node = (source if back & 1 else target)[link]
            if not _is_chosen(target, run_start, row, node):
                break
            rejected += 1
        source[row], target[row] = nodes - 1, node
    return len(operation)


@kernel
def attach_by_aged_ends(
    source: Array,
    target: Array,
    operation: Array,
    first: int,
    runs: Array,
    term: Terms,
    rng: Generator,
    scout: Generator,
) -> int:
    """For `degree` times a decay and a factor of at most 1 for each node. Node i's links start at `runs[i]`.

    Both ends of a link are at least as old as the newcomer that made it. So draw an earlier newcomer by a
    bound on its decay, then an end of one of its links, and keep that by its own weight over the bound.
    """
    settings, widest, newest = term.settings[0], 1, 0
    for node in range(1, len(runs) - 1):
        widest = max(widest, runs[node + 1] - runs[node])
        newest += runs[node] < first
    decay = settings.age_rate * np.log(2)
    horizon = int((1 - settings.floor) / settings.slope) + 1 if settings.slope else len(runs)
    rejected, run_start, young, reach = 0, first, 0, 0.0
    scouting = len(runs) >= FITS_CACHE and not decay
    for row in range(first, len(operation)):
        if operation[row] == ARRIVE:
            young = min(horizon, newest)
            reach = np.expm1(-decay * newest) if decay else young + settings.floor * (newest - young)
            newest, run_start = newest + 1, row
        while True:
            if _gives_up(rejected, row, run_start):
                return row
            lag, bound = _lag(rng.random() * reach, decay, young, settings.floor)
            maker, slot = max(newest - 1 - lag, 1), int(rng.random() * 2 * widest)
            link = runs[maker] + (slot >> 1)
            if scouting:
                later = newest - _lag(scout.random() * reach, decay, young, settings.floor)[0]
                prefetch(source if int(scout.random() * 2 * widest) & 1 else target, (later - 1) * widest)
                prefetch(runs, later)
                prefetch(term.by_node[0], later)
            if link < runs[maker + 1]:
                if scouting:
                    scout.random()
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
    return len(operation)


@inlined
def _lag(place: float, decay: float, young: int, floor: float) -> tuple[int, float]:
    """How many newcomers back a place in their summed decay lies, and the bound on the decay there."""
    if decay:
        return int(-np.log1p(place) / decay), 1.0
    return (int(place), 1.0) if place < young else (int(young + (place - young) / floor), floor)


class _Ladder(NamedTuple):
    """Bands as in `bands`, but a place holds its node's degree too, and is found only by drawing it."""

    by_degree: Array
    starts: Array  # by band: its least degree
    tops: Array
    end: Array
    places: Array  # node and degree
    masses: Array
    drawn: Array  # the place and band of each choice of the newest node


def attach_by_degree(
    source: Array,
    target: Array,
    operation: Array,
    first: int,
    degree: Array,
    by_degree: Array,
    rng: Generator,
) -> int:
    """`degree` is that of the nodes so far, and `by_degree` a table of weights that reaches past it."""
    starts, order = band_starts(by_degree[None], _WIDEST_RATIO), np.argsort(-degree, kind="stable")
    places = np.empty((len(degree) + np.count_nonzero(operation[first:] == ARRIVE), 2), np.int32)
    places[: len(degree)] = np.c_[order, degree[order]]
    bounds = np.r_[starts, len(by_degree)]
    end = np.searchsorted(-degree[order], -bounds, side="right")
    tops, masses = np.maximum.reduceat(by_degree, starts), np.zeros(len(bounds))
    ladder = _Ladder(by_degree, bounds, tops, end, places, masses, np.empty((LONGEST_RUN, 2), np.int64))
    return _attach_by_degree(source, target, operation, first, ladder, rng, scout_of(rng))


@kernel
def _attach_by_degree(
    source: Array,
    target: Array,
    operation: Array,
    first: int,
    ladder: _Ladder,
    rng: Generator,
    scout: Generator,
) -> int:
    by_degree, _, tops, end, places, masses, drawn = ladder
    rejected, run_start, bands = 0, first, 1
    for row in range(first, len(operation)):
        if operation[row] == ARRIVE:
            while end[bands] > 0:
                bands += 1
            if bands == len(tops):  # the table is about to end
                return row
            run_start, total = row, 0.0
            for band in range(bands):
                total += (end[band] - end[band + 1]) * tops[band]
                masses[band + 1] = total
        while True:
            if _gives_up(rejected, row, run_start) or masses[bands] == 0:
                return row
            if len(places) >= 5 * FITS_CACHE:
                prefetch(places, _locate(ladder, bands, scout.random())[1])
            band, place, rest = _locate(ladder, bands, rng.random())
            node, weight = places[place, 0], by_degree[np.uint64(places[place, 1])]
            if rest * tops[band] < weight and not _is_chosen(target, run_start, row, node):
                break
            rejected += 1
        source[row], target[row] = end[0], node
        drawn[row - run_start, 0], drawn[row - run_start, 1] = place, band
        if row + 1 == len(operation) or operation[row + 1] != MORE:
            _settle(ladder, row + 1 - run_start)
    return len(operation)


@inlined
def _locate(ladder: _Ladder, bands: int, uniform: float) -> tuple[int, np.uint64, float]:
    """A band by its mass, a place in it, and what is left of the uniform number, which is uniform again."""
    _, _, tops, end, _, masses, _ = ladder
    band = pick(masses[1 : bands + 1], uniform)
    rest = (uniform * masses[bands] - masses[band]) / tops[band]
    return band, np.uint64(min(end[band + 1] + int(rest), end[band] - 1)), rest - int(rest)


@inlined
def _settle(ladder: _Ladder, links: int) -> None:
    """Raise the degrees of the nodes that the newcomer chose, and put the newcomer in its band."""
    _, starts, _, end, places, _, drawn = ladder
    for choice in range(links):
        here, band = drawn[choice, 0], drawn[choice, 1]
        node, degree = places[here, 0], places[here, 1] + 1
        rises = degree == starts[band + 1]
        there = end[band + 1] if rises else here
        end[band + 1] += rises
        places[here, 0], places[here, 1] = places[there, 0], places[there, 1]
        places[there, 0], places[there, 1] = node, degree
        for later in range(choice + 1, links):
            drawn[later, 0] = here if drawn[later, 0] == there else drawn[later, 0]
    newcomer = here = end[0]
    end[0] += 1
    band = 1
    while starts[band] <= links:
        places[here, 0], places[here, 1] = places[end[band], 0], places[end[band], 1]
        here = end[band]
        end[band] += 1
        band += 1
    places[here, 0], places[here, 1] = newcomer, links
