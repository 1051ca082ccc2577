"""The tracker for any term that gives each node a weight of its own, such as `degree * recency(50)`."""

import math
from typing import NamedTuple

import numpy as np

from fetaflow.compiled.acts import Acts, Choice, chooser_at, chooser_count, is_absent, is_candidate, is_fresh
from fetaflow.compiled.arrays import Array, aligned_zeros, record
from fetaflow.compiled.compensated import Sum, add, exact_sum
from fetaflow.compiled.decorators import called, inlined, kernel, wide
from fetaflow.compiled.events import BRINGS_NODES, NOBODY, Event
from fetaflow.compiled.incidence import Incidence
from fetaflow.compiled.term_tables import Terms
from fetaflow.compiled.weights import (
    HALVINGS_PER_EPOCH,
    blank_nodes,
    epoch_at,
    goes_by_time,
    halvings,
    inverse_ceiling,
    linear_decay,
    log2_decay,
    note_link,
    present_scale,
    tabulated_weight,
)

from .neighbour_sums import (
    blank_lists,
    is_pushed,
    is_query,
    prefetch_lists,
    prefetch_nodes,
    pull_list,
    push_list,
)
from .replay import TOTAL, WEIGHT, Change, Changes, Plan, tail_and_head
from .running_sums import (
    FIRST_GROUP,
    ISOLATED_NODES,
    RECORD,
    RunningSums,
    add_to,
    change_end,
    change_neighbour,
    clear,
    current,
    has_weight_for,
    make_current,
    pool_of,
    rebuild,
    reweigh,
)
from .triangles import Triangles

# Compensated sums carry about 30 digits. Those of whole numbers lose none until they run out.
TRUSTED = 1e-16
_EXACT_BELOW = 1e26
_NEGLIGIBLE = 1e-16
TINY = 1e-300  # below it, floats lose digits
_TIDY = 1e-14  # a pool's low part is folded into its high part once it passes this share

_SLOW, _BY_RECENCY, _BY_AGE = range(3)

# `floored` counts the nodes whose linear decay has reached its floor: they are the earliest to arrive.
_NOW = record([(name, np.int64) for name in ("row", "epoch", "arrived", "floored")])


class NodeTotals(NamedTuple):
    sums: RunningSums
    changes: Changes
    triangles: Triangles
    incidence: Incidence  # empty unless removals are scored
    marks: Array  # by node; all False between calls
    now: Array  # one _NOW
    mirrored: bool
    newcomers: bool
    in_logs: bool  # write the logarithm of each weight, which can't underflow
    trusted: float  # a total below this share of its sums' peak has cancelled too far, and is summed afresh
    largest_weight: float  # a bound, before decay
    quick_decay: (
        int  # _BY_RECENCY or _BY_AGE, where only the latest links or arrivals have weight to speak of
    )
    found: Array

    def prepare(self, changes: Changes, change: Change) -> None:
        sums, now, tick = self.sums, self.now[0], changes.tick[change.row]
        prefetch_nodes(sums.records, changes, change.row)
        _prefetch_factors(sums, changes, change.row)
        if not self.newcomers:  # only a newcomer's own lists are read, and they are in the cache
            prefetch_lists(sums.records, sums.lists, sums.records, changes, change.row)
        now.row = change.row
        if not goes_by_time(sums.terms, 0):
            now.epoch = epoch_at(sums.terms, 0, change.row, tick)
        while now.floored < now.arrived and _at_floor(sums.terms, tick - sums.nodes.birth[now.floored]):
            now.floored += 1
            _reweigh(self, change.acts, now.floored - 1)
        if change.acts.rules.waits:
            counts = change.acts.now[0]
            for node in range(counts.admitted_before, counts.admitted):
                _reweigh(self, change.acts, wide(node))
            for turn in change.acts.rules.turnover[counts.turned_before : counts.turned]:
                _reweigh(self, change.acts, wide(turn.node))

    def choose(self, change: Change, choice: Choice, column: int) -> None:
        sums, epoch, scale = self.sums, self.now[0].epoch, 1.0
        if sums.terms.settings[0].inverse:
            scale = present_scale(sums.terms, 0, change.row, self.changes.tick[change.row])
        weight, total, alike = current(sums.records, choice.chosen, epoch).weight, 0.0, 0
        # Only `same` depends on the chooser, and so is summed over a group's members.
        for place in range(chooser_count(change.acts) if sums.terms.settings[0].uses_groups else 1):
            chooser = chooser_at(change.acts, choice, place)
            alike += int(has_weight_for(sums, chooser, choice.chosen))
            total += _total(self, change.acts, choice, chooser, epoch)
        weight = _log_weight(self, change, choice.chosen, alike) if self.in_logs else scale * alike * weight
        self.found[0, choice.slot, WEIGHT, column] = weight
        self.found[0, choice.slot, TOTAL, column] = scale * total
        if is_query(change, choice):
            sums.records[choice.chooser].queries_left -= 1

    def apply(self, change: Change) -> None:
        sums, now = self.sums, self.now[0]
        if goes_by_time(sums.terms, 0):
            now.epoch = epoch_at(sums.terms, 0, change.row, self.changes.tick[change.row])
        if change.event in BRINGS_NODES:
            newest = max(change.source, change.target)
            now.arrived, sums.nodes.birth[newest] = newest + 1, self.changes.tick[change.row]
            if change.event == Event.PAIR:
                sums.nodes.birth[newest - 1] = self.changes.tick[change.row]
        if sums.terms.settings[0].uses_triangles:
            _count_triangles(self, change)
        for end in (change.source, change.target):
            if change.sign >= 0:
                for term in range(len(sums.terms.settings)):
                    note_link(sums.terms, term, sums.nodes, end, change.row)
            change_end(sums, change, end, now.epoch)
            _reweigh(self, change.acts, end)
        if change.sign == 0:
            return
        tail, head = tail_and_head(change, self.mirrored)
        change_neighbour(sums, tail, head, change.sign)
        if not change.directed:
            change_neighbour(sums, head, tail, change.sign)


def node_totals(
    changes: Changes,
    plan: Plan,
    triangles: Triangles,
    incidence: Incidence,
    terms: Terms,
    found: Array,
    in_logs: bool = False,
) -> NodeTotals:
    """`terms` holds one term; or two, for a node before and after its linear decay reaches the floor."""
    count, settings = len(plan.links), terms.settings[0]
    tables = terms.by_degree, terms.by_in_degree, terms.by_out_degree, terms.by_triangles, terms.by_node
    largest = math.prod(float(table.max(initial=1.0)) for table in tables)
    largest *= float(plan.links.max()) ** settings.activity_power
    are_whole = not (settings.recency_rate or settings.age_rate or any((table % 1).any() for table in tables))
    records = aligned_zeros(count, RECORD)
    sums = RunningSums(
        records,
        np.zeros(
            (2 if len(changes.rules.mode) else 1, FIRST_GROUP + int(terms.group.max(initial=-1)) + 1), RECORD
        ),
        blank_lists(records, plan),
        blank_nodes(count, changes.rules.directed, len(terms.settings)),
        terms,
        changes.rules,
        plan.removals,
    )
    trusted = 0.0 if are_whole and largest * count < _EXACT_BELOW else TRUSTED
    marks, now = np.zeros(count, np.bool_), np.zeros(1, _NOW)
    return NodeTotals(
        sums,
        changes,
        triangles,
        incidence,
        marks,
        now,
        plan.mirrored,
        plan.newcomers,
        in_logs,
        trusted,
        largest,
        _quick_decay(terms, count),
        found,
    )


def _quick_decay(terms: Terms, nodes: int) -> int:
    """By the mean halvings for each change, and for each tick."""
    settings = terms.settings[0]
    by_recency = settings.recency_rate * (_mean_step(terms.row_time) if settings.recency_in_time else 1)
    by_age = settings.age_rate * (_mean_step(terms.tick_time) if settings.age_in_time else 1)
    if max(by_recency, by_age) * nodes < HALVINGS_PER_EPOCH:
        return _SLOW
    return _BY_RECENCY if by_recency >= by_age else _BY_AGE


def _mean_step(times: Array) -> float:
    return times[0, -1] / times.size


@kernel
def ceilings(terms: Terms, largest_degree: Array, arrived: Array, found: Array) -> None:
    for column in range(len(found)):
        found[column] = inverse_ceiling(terms, 0, largest_degree[column], arrived[column])


@inlined
def _prefetch_factors(sums: RunningSums, changes: Changes, row: int) -> None:
    """Whatever this term's weight depends on."""
    nodes, settings = sums.nodes, sums.terms.settings[0]
    prefetch_nodes(nodes.degree, changes, row)
    prefetch_nodes(nodes.last_link, changes, row)
    if settings.uses_nodes:
        prefetch_nodes(sums.terms.by_node[0], changes, row)
    if settings.activity_power:
        prefetch_nodes(nodes.activity[0], changes, row)
    if settings.age_rate:
        prefetch_nodes(nodes.birth, changes, row)
    if settings.uses_triangles:
        prefetch_nodes(nodes.triangles, changes, row)
    if changes.rules.directed:
        prefetch_nodes(nodes.in_degree, changes, row)
        prefetch_nodes(nodes.out_degree, changes, row)


@inlined
def _at_floor(terms: Terms, age: int) -> bool:
    return len(terms.settings) > 1 and linear_decay(terms, 0, age) == terms.settings[0].floor


@called
def _log_weight(tracker: NodeTotals, change: Change, node: int, times: int) -> float:
    terms, nodes = tracker.sums.terms, tracker.sums.nodes
    age = tracker.changes.tick[change.row] - nodes.birth[node]
    rest = times * tabulated_weight(terms, 0, nodes, node) * linear_decay(terms, 0, age)
    return np.log(rest) + np.log(2) * log2_decay(terms, 0, nodes, node, tracker.now[0].epoch)


@inlined
def _reweigh(tracker: NodeTotals, acts: Acts, node: int) -> None:
    """A fresh node keeps the weight 0, and so is in no sum."""
    now = tracker.now[0]
    if not is_fresh(acts, node):
        reweigh(tracker.sums, node, int(node < now.floored), now.epoch, is_absent(acts, node))


@inlined
def _count_triangles(tracker: NodeTotals, change: Change) -> None:
    triangles, counts = tracker.triangles, tracker.sums.nodes.triangles
    first, stop = triangles.start[change.row], triangles.start[change.row + 1]
    sign = wide(triangles.sign[change.row])
    counts[change.source] += sign * (stop - first)
    counts[change.target] += sign * (stop - first)
    for node in triangles.third[first:stop]:
        counts[node] += sign
        _reweigh(tracker, change.acts, wide(node))


@inlined
def _total(tracker: NodeTotals, acts: Acts, choice: Choice, chooser: int, epoch: int) -> float:
    """The signed sum of the choice set's parts, unless so much cancels that rounding error would show."""
    sums, total, positive, peak = tracker.sums, (0.0, 0.0), 0, 0.0
    among = choice.among
    if among.picked:
        for node in acts.picked[: acts.now[0].picked]:
            if has_weight_for(sums, chooser, wide(node)):
                own = current(sums.records, wide(node), epoch)
                total = add(total, (among.picked * own.weight, 0.0))
                positive += among.picked * own.is_positive
    if among.neighbours:
        around, count = _over_neighbours(sums, chooser, epoch)
        total = add(total, (among.neighbours * around[0], among.neighbours * around[1]))
        positive, peak = positive + among.neighbours * count, sums.records[chooser].peak
    if among.chooser:
        own = current(sums.records, chooser, epoch)
        total = add(total, (among.chooser * own.weight, 0.0))
        positive += among.chooser * own.is_positive
    for sign, place in (
        (among.isolated, wide(ISOLATED_NODES)),
        (among.everyone, wide(pool_of(sums, chooser))),
    ):
        if sign:
            pool = current(sums.pools[choice.mode], place, epoch)
            if abs(pool.low) > _TIDY * pool.high:
                pool.high, pool.low = exact_sum(pool.high, pool.low)
            total = add(total, (sign * pool.high, sign * pool.low))
            positive, peak = positive + sign * pool.positive, pool.peak
    if positive == 0:
        return 0.0
    if total[0] + total[1] > tracker.trusted * peak + TINY or peak == 0:
        return total[0] + total[1]
    if among.everyone:
        return _sum_afresh(tracker, acts, choice, chooser, epoch)
    return _sum_neighbours_afresh(tracker, chooser, epoch)


@inlined
def _over_neighbours(sums: RunningSums, chooser: int, epoch: int) -> tuple[Sum, int]:
    """Their total weight, and how many of them have any."""
    own = current(sums.records, chooser, epoch)
    high, low, positive = own.high, own.low, wide(own.positive)
    own.high, own.low = exact_sum(high, low)  # pushes leave `low` to grow
    pulled = pull_list(sums.lists, own)
    make_current(sums.records, pulled, epoch)
    for neighbour in pulled:
        other = sums.records[np.uint32(neighbour)]
        high, lost = exact_sum(high, other.weight)
        low += lost
        positive += other.is_positive
    return (high, low), positive


@called
def _sum_neighbours_afresh(tracker: NodeTotals, chooser: int, epoch: int) -> float:
    """Find the chooser's neighbours from its past changes, and rebuild its pushed sum on the way."""
    links, sums, total = tracker.incidence, tracker.sums, 0.0
    source, target, start, rows = links.source, links.target, links.start, links.links
    first = stop = start[chooser]
    while stop < start[chooser + 1] and rows[stop] < tracker.now[0].row:
        row = rows[stop]
        if source[row] == chooser or not tracker.changes.rules.directed:
            tracker.marks[source[row] ^ target[row] ^ chooser] ^= True  # each change adds or removes it
        stop += 1
    clear(sums.records[chooser])
    for row in rows[first:stop]:
        neighbour = wide(source[row] ^ target[row] ^ chooser)
        if tracker.marks[neighbour]:
            tracker.marks[neighbour], other = False, current(sums.records, neighbour, epoch)
            if has_weight_for(sums, chooser, neighbour):
                total += other.weight
                if is_pushed(sums.records, chooser, neighbour):
                    add_to(sums.records[chooser], (other.weight, 0.0), wide(other.is_positive))
    return total


@called
def _sum_afresh(tracker: NodeTotals, acts: Acts, choice: Choice, chooser: int, epoch: int) -> float:
    """Add up a choice set node by node."""
    sums, total = tracker.sums, 0.0
    _mark_pulled(tracker, chooser, True)
    if tracker.quick_decay == _SLOW:
        rebuild(sums, epoch)  # since all are walked anyway; later totals may then be trusted again
        for node in range(len(sums.records)):
            total += _weight_within(tracker, acts, choice, chooser, wide(node), epoch)
    else:
        total = _sum_latest(tracker, acts, choice, chooser, epoch)
    _mark_pulled(tracker, chooser, False)
    return total


@inlined
def _sum_latest(tracker: NodeTotals, acts: Acts, choice: Choice, chooser: int, epoch: int) -> float:
    """Under a quick decay, go back from the latest link or arrival until all the rest are negligible."""
    source, target, ticks = tracker.changes.source, tracker.changes.target, tracker.changes.tick
    nodes, now = tracker.sums.nodes, tracker.now[0]
    by_recency, total = tracker.quick_decay == _BY_RECENCY, 0.0
    for place in range(2 * now.row - 1 if by_recency else now.arrived - 1, -1, -1):
        if by_recency:  # a place is an end of a row
            row, tick = place >> 1, ticks[now.row]
            node = wide((source if place & 1 else target)[row])
            if nodes.last_link[node] != row:
                continue
        else:
            node, row, tick = wide(place), now.row, nodes.birth[place]
        decay = np.exp2(halvings(tracker.sums.terms, 0, row, tick) - epoch * HALVINGS_PER_EPOCH)
        if tracker.largest_weight * decay * len(nodes.degree) <= _NEGLIGIBLE * total:
            break
        total += _weight_within(tracker, acts, choice, chooser, node, epoch)
    return total


@inlined
def _mark_pulled(tracker: NodeTotals, chooser: int, mark: bool) -> None:
    if chooser != NOBODY:
        for neighbour in pull_list(tracker.sums.lists, tracker.sums.records[chooser]):
            tracker.marks[neighbour] = mark


@called
def _weight_within(
    tracker: NodeTotals, acts: Acts, choice: Choice, chooser: int, node: int, epoch: int
) -> float:
    """The node's weight if it is in the choice set, or else 0. The chooser's pull list is marked."""
    sums = tracker.sums
    own, is_neighbour = current(sums.records, node, epoch), tracker.marks[node]
    if choice.among.neighbours:
        for other in push_list(sums.lists, own):
            is_neighbour |= other == chooser
    is_in = is_candidate(acts, choice, node, sums.nodes.out_degree[node] == 0, is_neighbour)
    return own.weight if is_in and has_weight_for(sums, chooser, node) else 0.0
