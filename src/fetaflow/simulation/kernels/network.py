"""A network under simulation, with every structure that draws need kept in step."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fetaflow.compiled.acts import Acts, is_fresh, mode_of, note_fresh_link
from fetaflow.compiled.arrays import Array, record
from fetaflow.compiled.decorators import called, inlined, wide
from fetaflow.compiled.graph import Graph, common_neighbours, fetch_link, toggle_link
from fetaflow.compiled.prefetching import FITS_CACHE, prefetch
from fetaflow.compiled.sum_tree import scale_tree, set_leaf
from fetaflow.compiled.term_tables import Sampler, Terms
from fetaflow.compiled.weights import (
    Nodes,
    change_degree,
    epoch_at,
    epoch_scale,
    goes_by_time,
    linear_decay,
    note_link,
    stored_weight,
)

from .bands import Bands, cross, enter, move

NOW = record(
    [
        ("row", np.int64),
        ("tick", np.int64),
        ("newcomers_row", np.int64),  # that of the newest node's first link
        ("largest_degree", np.int64),  # so far: it never falls
        ("hashed", np.int64),  # in a graph without lists: the rows whose links are in its hash table
        ("changed", np.int64),  # the entries ever written to `Network.changed`
        # The draw at hand. In a group its row may be a later one.
        ("choice_row", np.int64),
        ("slot", np.int64),
        ("draws_made", np.int64),
        ("operation", np.int64),
        # If it is of an act's leader: the nodes that it must still have room for, and the end of the act.
        ("room", np.int64),
        ("act_stop", np.int64),
    ]
)
NEW, INNER, REMOVE = range(3)  # the operations
# The loop can't call Python. So it posts a draw here, returns, and is called again with the answer.
REQUEST = record([("is_open", np.bool_), ("term", np.int64), ("answer", np.int64)])


class Trees(NamedTuple):
    """A sum tree for each term that needs more than degree. Under linear decay, leaves are upper bounds."""

    term: Array
    of_term: Array  # -1 for a term without one
    epoch: Array
    levels: Array
    sums: Array


class HubTrees(NamedTuple):
    """See hub_trees.py."""

    hubs: Array  # by term and direction, and by node
    owners: Array  # by tree, as are the last two
    levels: Array
    sums: Array
    masks: Array


class Matching(NamedTuple):
    """With nodes ranked by degree: the degree that each rank should have, and a tree of its excess."""

    goal: Array
    goal_at_least: Array  # by degree: how many nodes should reach it
    levels: Array
    excess: Array


class Network(NamedTuple):
    """A part that no term or operation needs is left empty, and costs nothing."""

    now: Array  # one NOW
    request: Array  # one REQUEST
    source: Array  # from the present row on, these three are still the template
    target: Array
    events: Array
    stand_in: Array  # by node of the template: the node drawn for it
    acts: Acts
    is_plain: bool  # one mode, no repeats and no fresh nodes, so that every row makes its link
    admitted: Array  # by mode
    fresh_links: Array
    nodes: Nodes
    terms: Terms
    graph: Graph
    bands: Bands  # of the admitted nodes, as are the trees
    banded: Array  # by node: the degree, in-degree or out-degree that the bands go by
    by_banded: Array  # by term: its weights by that degree
    tops: Array  # by term and band: the largest weight
    sampler: Array  # by term
    trees: Trees
    hub_trees: HubTrees
    changed: Array  # a ring buffer of the nodes whose weights last changed; `~node` for one that lost a link
    ranks: Bands  # a band for each degree
    matching: Matching
    unlinked: Array  # for a few hubs that are linked to nearly all: the nodes that they are not
    effect_term: Array  # by term: its number among those made of effects
    rejected: Array  # by node, during a draw
    spare_nodes: Array  # this and the next two are scratch space
    spare_members: Array
    spare_numbers: Array


@inlined
def add_node(network: Network) -> None:
    node = network.acts.now[0].arrived
    network.acts.now[0].arrived += 1
    network.nodes.birth[node] = network.now[0].tick
    if not network.acts.rules.waits:
        enter(network.bands, node)
    if len(network.ranks.order):
        enter(network.ranks, node)


@inlined
def admit_nodes(network: Network) -> None:
    acts, bands = network.acts, network.bands
    for node in range(acts.now[0].admitted_before, acts.now[0].admitted):
        network.admitted[mode_of(acts.rules, node)] += 1
        if acts.rules.waits:
            here = enter(bands, node)
            for band in range(bands.of_degree[network.banded[node]]):
                here = cross(bands, node, here, wide(band), wide(band) + 1)
            for tree in range(len(network.trees.term)):
                refresh(network, tree, node)


@inlined
def fetch_node(network: Network, chooser: int, node: int) -> None:
    """Prefetch all that linking to the node will read, rather than wait for each in turn."""
    if network.acts.now[0].arrived >= FITS_CACHE:
        for values in (network.banded, network.nodes.last_link, network.bands.place):
            prefetch(values, node)
        if len(network.graph.keys) and chooser >= 0:
            prefetch(network.graph.places, fetch_link(network.graph.keys, chooser, node))
        if len(network.graph.pool):
            prefetch(network.graph.lists, node)
        if len(network.ranks.order):
            prefetch(network.ranks.place, node)
        for tree in range(len(network.trees.term)):
            prefetch(network.trees.sums[tree], node)
            prefetch(network.trees.sums[tree], network.trees.levels[1] + (node >> 3))
            prefetch(network.nodes.activity[network.trees.term[tree]], node)
            prefetch(network.nodes.birth, node)


@inlined
def change_link(network: Network, source: int, target: int, sign: int) -> None:
    """`sign` is 0 for a repeat."""
    nodes = network.nodes
    _move_epochs(network, np.bool_(True))
    for end in (source, target):
        if sign >= 0:
            for tree in range(len(network.trees.term)):
                note_link(network.terms, network.trees.term[tree], nodes, end, network.now[0].row)
            nodes.last_link[end] = network.now[0].row
        _note_change(network, ~end if sign < 0 else end)
        before = wide(network.banded[end])
        change_degree(nodes, end, end == target, sign, network.graph.directed)
        if not is_fresh(network.acts, end):
            move(network.bands, end, before, wide(network.banded[end]))
    note_fresh_link(network.acts, network.fresh_links, source, target, sign)
    if len(network.graph.pool) or len(network.trees.term) or len(network.ranks.order):
        _change_lists_and_trees(network, source, target, sign)


@inlined
def _note_change(network: Network, entry: int) -> None:
    network.changed[network.now[0].changed & len(network.changed) - 1] = entry
    network.now[0].changed += 1


@called
def _change_lists_and_trees(network: Network, source: int, target: int, sign: int) -> None:
    nodes, graph = network.nodes, network.graph
    thirds, closes = 0, toggle_link(graph, source, target) if len(graph.pool) and sign else 0
    if closes and network.terms.by_triangles.shape[1]:
        thirds = common_neighbours(graph, source, target, network.spare_nodes)
        nodes.triangles[source] += sign * thirds
        nodes.triangles[target] += sign * thirds
    for third in network.spare_nodes[:thirds]:
        nodes.triangles[third] += sign
        _note_change(network, wide(third))
    for tree in range(len(network.trees.term)):
        refresh(network, tree, source)
        refresh(network, tree, target)
        if network.terms.settings[network.trees.term[tree]].uses_triangles:
            for third in network.spare_nodes[:thirds]:
                refresh(network, tree, wide(third))
    if len(network.ranks.order) and sign:
        for end in (source, target):
            _rerank(network.ranks, network.matching, end, wide(nodes.degree[end]), sign)


@inlined
def _rerank(ranks: Bands, matching: Matching, node: int, degree: int, sign: int) -> None:
    move(ranks, node, degree - sign, degree)
    rank = wide(ranks.place[node])
    if rank < len(matching.goal):
        set_leaf(matching.excess, matching.levels, rank, max(0.0, degree - matching.goal[rank]))


@inlined
def present_weight(network: Network, term: int, node: int, epoch: int) -> float:
    age = network.now[0].tick - network.nodes.birth[node] if network.terms.settings[term].slope else 0
    return stored_weight(network.terms, term, network.nodes, node, epoch) * linear_decay(
        network.terms, term, age
    )


@inlined
def is_under_bound(network: Network, term: int, node: int, rng: Generator) -> bool:
    """Accept a node that was drawn by its leaf. Linear decay may have lowered its weight since."""
    if network.sampler[term] != Sampler.SUM_TREE or network.terms.settings[term].slope == 0:
        return True
    tree = network.trees.of_term[term]
    goal = rng.random() * network.trees.sums[tree, node]
    if goal < present_weight(network, term, node, network.trees.epoch[tree]):
        return True
    refresh(network, tree, node)
    return False


@called
def refresh(network: Network, tree: int, node: int) -> None:
    trees = network.trees
    weight = present_weight(network, trees.term[tree], node, trees.epoch[tree])
    if weight != trees.sums[tree, node] and not is_fresh(network.acts, node):
        set_leaf(trees.sums[tree], trees.levels, node, weight)


@inlined
def keep_time(network: Network, row: int, tick: int) -> None:
    network.now[0].row, network.now[0].tick = row, tick
    _move_epochs(network, np.bool_(False))


@inlined
def _move_epochs(network: Network, by_time: bool) -> None:
    now, trees = network.now[0], network.trees
    for tree in range(len(trees.term)):
        if goes_by_time(network.terms, trees.term[tree]) != by_time:
            continue
        epoch = epoch_at(network.terms, trees.term[tree], now.row, now.tick)
        if epoch != trees.epoch[tree]:
            scale_tree(trees.sums[tree], trees.levels, epoch_scale(epoch - trees.epoch[tree]))
            trees.epoch[tree] = epoch
