"""The growth loop. It goes through a *template* history, and draws a node for each of its choices.

The template gives each act's shape. Its existing nodes are placeholders, and its newcomers stay as they are.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fetaflow.compiled.acts import (
    Choice,
    act_stop,
    begin_row,
    choice_at,
    choices_stop,
    has_slot,
    is_other_order,
    note_picks,
    slot_count,
)
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import called, inlined, kernel, shared, wide
from fetaflow.compiled.events import BRINGS_NODES, NOBODY, OF_NEWCOMER, REVERSED, SECOND, STARTS_ACT, Event
from fetaflow.compiled.graph import linked
from fetaflow.compiled.sum_tree import pick
from fetaflow.compiled.term_tables import Sampler
from fetaflow.models.kernels import effect_state
from fetaflow.models.kernels.effect_state import Effects

from .effect_draws import draw_by_effects, draw_time
from .matching import draw_matching
from .network import (
    INNER,
    NEW,
    REMOVE,
    Network,
    add_node,
    admit_nodes,
    change_link,
    fetch_node,
    keep_time,
    refresh,
)
from .node_draws import RANDOM_TERM, draw_node

_AHEAD = 8  # rows, where their nodes are known
AS_FIRST, AS_SECOND, AS_MIRRORED = range(3)  # a newcomer's choice counts as a second
OBSERVED, DRAWN = range(2)


class Mixtures(NamedTuple):
    """The formulas. Those for one choice follow each other, by the chooser's degree."""

    first: Array  # by operation and AS_FIRST, AS_SECOND or AS_MIRRORED: the first formula
    below: Array  # by formula: it is for choosers below this degree
    start: Array  # by formula: its entries in the next three
    term: Array
    running_weight: Array
    accept: (
        Array  # by entry and degree: the chance of accepting a drawn node; the last column serves all above
    )


class Schedule(NamedTuple):
    """The first `given` rows have their nodes already.

    To *probe* a real history, all have. Each choice is then drawn `draws` times, only to see what is drawn.
    """

    roles: Array
    tick: Array
    is_drawn: Array  # by row
    given: int
    timing: int  # the term, among those made of effects, whose rate gives the later rows their times; or -1
    draws: int  # 0 unless it probes
    probes: Array  # by draw, slot and row; it may be empty, as may the next two
    shares: Array  # by slot and row: its order's share of the change's probability
    tally: Array  # by operation; degree or recency; bin; OBSERVED or DRAWN


@cache
def advance_for(has_effects: bool) -> Any:
    """Effects take a third of the time to compile. Given `None` for them, numba leaves their branches out."""
    return kernel(_advance, variant="with_effects_" * has_effects)


def _advance(
    network: Network,
    effects: Effects | None,
    mixtures: Mixtures,
    schedule: Schedule,
    first: int,
    stop: int,
    rng: Generator,
) -> int:
    """Carry out these rows, and return the row reached.

    It stops early when a degree reaches the end of the tables, or with a request for a draw in Python.
    """
    now, acts, last_degree = network.now[0], network.acts, network.terms.by_degree.shape[1] - 1
    for row in range(first, stop):
        if not network.request[0].is_open:
            role, tick = wide(schedule.roles[row]), wide(schedule.tick[row])
            if effects is not None and schedule.timing >= 0 and row >= max(schedule.given, 1):
                draw_time(effects, acts, schedule.timing, row, role, tick, rng)
            keep_time(network, row, tick)
            while acts.now[0].arrived < acts.rules.founders:
                add_node(network)
            begin_row(acts, role, row)
            admit_nodes(network)
            if effects is not None:
                effect_state.set_clocks(effects, row, tick, row)
                effect_state.admit(effects, acts)
            now.choice_row = row
        if row + _AHEAD < schedule.given:
            fetch_node(network, wide(network.source[row + _AHEAD]), wide(network.target[row + _AHEAD]))
        if network.events[row] in BRINGS_NODES:
            now.newcomers_row = row
        last = choices_stop(acts, schedule.roles, row)
        while now.choice_row < last:  # this row, or all of a group's
            if schedule.is_drawn[now.choice_row]:
                _draw_row(network, effects, mixtures, schedule, rng)
                if network.request[0].is_open:
                    return row
            source, target = _ends(network, now.choice_row)
            note_picks(acts, schedule.roles[now.choice_row], source, target)
            now.choice_row += 1
        if row >= schedule.given:
            _fill_in(network, row)
        source, target, event = wide(network.source[row]), wide(network.target[row]), network.events[row]
        if source == NOBODY:
            continue
        while acts.now[0].arrived <= max(source, target):
            add_node(network)
        sign = wide(-1 if event == Event.REMOVAL else 0 if event == Event.REPEAT else 1)
        change_link(network, source, target, sign)
        if effects is not None:
            effect_state.change_link(effects, source, target, sign)
        now.largest_degree = max(
            now.largest_degree, network.nodes.degree[source], network.nodes.degree[target]
        )
        if now.largest_degree == last_degree:
            return row + 1
    return stop


@shared
def _ends(network: Network, row: int) -> tuple[int, int]:
    stand_in = network.stand_in
    return wide(stand_in[np.uint32(network.source[row])]), wide(stand_in[np.uint32(network.target[row])])


@shared
def choice_at_hand(network: Network, roles: Array) -> Choice:
    row, slot = network.now[0].choice_row, network.now[0].slot
    source, target = _ends(network, row)
    return choice_at(network.acts, row, wide(roles[row]), wide(network.events[row]), source, target, slot)


@called
def _draw_row(
    network: Network, effects: Effects | None, mixtures: Mixtures, schedule: Schedule, rng: Generator
) -> None:
    """Make the choices of `now.choice_row`, from `now.slot` on."""
    now, directed = network.now[0], network.acts.rules.directed
    row, role = now.choice_row, wide(schedule.roles[now.choice_row])
    now.operation = NEW if role & OF_NEWCOMER else REMOVE if network.events[row] == Event.REMOVAL else INNER
    if now.operation == REMOVE and len(network.matching.goal):
        network.stand_in[network.source[row]], network.stand_in[network.target[row]] = draw_matching(
            network, rng
        )
        return
    slots = slot_count(role, directed)
    while now.slot < slots:
        if has_slot(role, now.slot, slots) and (schedule.draws or not is_other_order(now.slot, directed)):
            choice = choice_at_hand(network, schedule.roles)
            while now.draws_made < max(schedule.draws, 1):
                if not schedule.draws:
                    _require_room(network, schedule.roles, choice)
                node = _draw(network, effects, mixtures, choice, rng)
                if network.request[0].is_open:
                    return
                if schedule.draws:
                    _note_probe(network, schedule, choice, node)
                else:
                    is_target = (choice.chooser != NOBODY or 2 * now.slot >= slots > 1) != (
                        role & REVERSED != 0
                    )
                    network.stand_in[network.target[row] if is_target else network.source[row]] = node
                now.draws_made += 1
            now.draws_made = 0
        now.slot += 1
    now.slot = 0


@inlined
def _require_room(network: Network, roles: Array, choice: Choice) -> None:
    """So that no link is lost, a node leads an act only if it can make all its links."""
    now, row = network.now[0], choice.row
    now.room = now.act_stop = 0
    if network.acts.rules.repeats or not roles[row] & STARTS_ACT:
        return
    stop = act_stop(roles, row)
    if choice.chooser == NOBODY and choice.slot == 0:
        for own in range(row, stop):
            now.room += int(roles[own] & SECOND != 0)
    if stop > row + 1 and (choice.chooser == NOBODY or _leads_next(network, roles, row)):
        now.act_stop = stop


@inlined
def _leads_next(network: Network, roles: Array, row: int) -> bool:
    """Whether the end that a row's newcomer chooses is an end of the next row too."""
    chosen = network.source if roles[row] & REVERSED else network.target
    return chosen[row] == chosen[row + 1]


@inlined
def _fill_in(network: Network, row: int) -> None:
    """Put the drawn nodes in the row. Where its link can't be made, its source becomes NOBODY."""
    (source, target), event = _ends(network, row), network.events[row]
    if not network.is_plain:
        if event in BRINGS_NODES:  # a newcomer must arrive. The first pair has a node of each mode
            source, target = 1 if source == NOBODY else source, 0 if target == NOBODY else target
        elif source == NOBODY or target == NOBODY:
            source = NOBODY
        elif linked(network.graph, source, target) == (event == Event.REMOVAL):
            network.events[row] = Event.INNER_LINK.value if event == Event.REPEAT else event
        elif network.acts.rules.repeats:
            network.events[row] = Event.REPEAT.value
        else:
            source = NOBODY
    network.source[row], network.target[row] = source, target


@called
def _note_probe(network: Network, schedule: Schedule, choice: Choice, node: int) -> None:
    now = network.now[0]
    if len(schedule.probes):
        schedule.probes[now.draws_made, choice.slot, choice.row] = node
    if len(schedule.tally):
        _tally(
            network, schedule.tally, node, wide(DRAWN), np.float64(schedule.shares[choice.slot, choice.row])
        )
        if now.draws_made == 0 and not is_other_order(choice.slot, network.acts.rules.directed):
            _tally(network, schedule.tally, choice.chosen, wide(OBSERVED), 1.0)


@called
def _tally(network: Network, tally: Array, node: int, column: int, share: float) -> None:
    """Count a node by degree and by recency, in bins that double in width."""
    now, nodes = network.now[0], network.nodes
    for measure, value in enumerate((wide(nodes.degree[node]), now.row - nodes.last_link[node])):
        tally[now.operation, measure, int(np.ceil(np.log2(value))) + 1 if value else 0, column] += share


@inlined
def _draw(
    network: Network, effects: Effects | None, mixtures: Mixtures, choice: Choice, rng: Generator
) -> int:
    """A term by its weight, then a node by that term. A term whose total is zero acts as `random`."""
    now, request = network.now[0], network.request[0]
    if request.is_open:  # and answered by now
        request.is_open = False
        return request.answer
    is_first = choice.chooser == NOBODY and now.operation != NEW
    formula = mixtures.first[
        now.operation, AS_FIRST if is_first else AS_MIRRORED if choice.mirrored else AS_SECOND
    ]
    while choice.chooser != NOBODY and network.nodes.degree[choice.chooser] >= mixtures.below[formula]:
        formula += 1
    start, stop = mixtures.start[formula], mixtures.start[formula + 1]
    entry = start + (pick(mixtures.running_weight[start:stop], rng.random()) if stop - start > 1 else 0)
    term, accept = mixtures.term[entry], mixtures.accept[entry]
    while True:
        if effects is not None and network.sampler[term] == Sampler.EFFECTS:
            node = draw_by_effects(network, effects, term, choice, rng)
        else:
            node = draw_node(network, term, choice, rng)
        if request.is_open:
            return node
        if node != NOBODY:
            if not len(accept) or rng.random() < accept[min(network.nodes.degree[node], len(accept) - 1)]:
                return node
        elif term != RANDOM_TERM:
            term, accept = RANDOM_TERM, accept[:0]
        elif now.room or now.act_stop:  # nobody can make all the act's links, so some will be lost
            term, accept, now.room, now.act_stop = mixtures.term[entry], mixtures.accept[entry], 0, 0
        else:
            return NOBODY


@kernel
def refresh_trees(network: Network) -> None:
    """Take up new tables."""
    for tree in range(len(network.trees.term)):
        for node in range(network.acts.now[0].arrived):
            refresh(network, tree, node)


@kernel
def refresh_effects(effects: Effects, admitted: int) -> None:
    for node in range(admitted):
        effect_state.reweigh(effects, wide(node))
