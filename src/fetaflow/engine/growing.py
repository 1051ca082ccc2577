"""The loop that carries out a list of operations, drawing the nodes for each."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .choosing import HAS_LINK, HAS_ROOM, NOBODY, NOT_YET_CHOSEN, pick
from .codes import ARRIVE, INNER, INWARD, KIND, MORE, PAIR, REMOVE, Array
from .compiling import called, inlined, kernel, wide
from .drawing import RANDOM_TERM, draw_node
from .matching import draw_matching
from .network import Network, add_node, change_link, fetch_node, keep_time, refresh
from .weights import Nodes

_AHEAD = 8  # rows, where their nodes are known


class Mixtures(NamedTuple):
    """The formulas. Those for one choice set follow each other, by the chooser's degree."""

    first: Array  # by choice set, then for links to a newcomer: the first formula
    below: Array  # by formula: it is for choosers below this degree
    start: Array  # by formula: its entries in the next three
    term: Array
    running_weight: Array
    keep: Array  # by entry and degree: the chance that a drawn node is kept; the last column serves all above


class Script(NamedTuple):
    """The operations to carry out. The first `given` have their nodes already.

    A survey draws each later one `draws` times, only counts the nodes drawn, and then takes the given ones.
    """

    operation: Array
    tick: Array
    given: int
    draws: int  # 0 unless it is a survey
    tally: Array  # by kind of change; degree or recency; doubling range; given or drawn


@kernel
def advance(
    network: Network, mixtures: Mixtures, script: Script, first: int, stop: int, rng: Generator
) -> int:
    """Carry out these rows, or those until a degree reaches the end of the tables. Return the row reached."""
    now, last_degree = network.now[0], network.terms.by_degree.shape[1] - 1
    for row in range(first, stop):
        keep_time(network, row, script.tick[row])
        if row + _AHEAD < (stop if script.draws else script.given):
            fetch_node(network, wide(network.source[row + _AHEAD]), wide(network.target[row + _AHEAD]))
        kind, now.inward = script.operation[row] & KIND, script.operation[row] >= INWARD
        if kind in (ARRIVE, PAIR):
            now.run_start = row
        for _ in range(max(script.draws, 1) if row >= script.given else 0):
            chooser, chosen = _choose(network, mixtures, kind, rng)
            if script.draws:
                _tally(network.nodes, script.tally, kind, row, chooser, chosen, 1)
            else:
                network.source[row], network.target[row] = (
                    (chosen, chooser) if now.inward else (chooser, chosen)
                )
        source, target = wide(network.source[row]), wide(network.target[row])
        if script.draws and row >= script.given:
            _tally(network.nodes, script.tally, kind, row, max(source, target), min(source, target), 0)
        while now.nodes <= max(source, target):
            add_node(network)
        change_link(network, source, target, -1 if kind == REMOVE else 1)
        now.largest_degree = max(
            now.largest_degree, network.nodes.degree[source], network.nodes.degree[target]
        )
        if now.largest_degree == last_degree:
            return row + 1
    return stop


@called
def _tally(nodes: Nodes, tally: Array, kind: int, row: int, chooser: int, chosen: int, drawn: int) -> None:
    for node in (chosen, chooser):
        if kind != PAIR and (kind > MORE or node == chosen):
            for measure, value in enumerate((wide(nodes.degree[node]), row - nodes.last_link[node])):
                tally[kind, measure, int(np.ceil(np.log2(value))) + 1 if value else 0, drawn] += 1


@inlined
def _choose(network: Network, mixtures: Mixtures, operation: int, rng: Generator) -> tuple[int, int]:
    nodes = network.now[0].nodes
    if operation == PAIR:
        return nodes + 1, nodes
    if operation == REMOVE and len(network.matching.goal):
        return draw_matching(network, rng)
    among = NOT_YET_CHOSEN if operation <= MORE else HAS_ROOM if operation == INNER else HAS_LINK
    chooser, target = nodes - (operation == MORE) if operation <= MORE else NOBODY, NOBODY
    for position in range(1 if operation <= MORE else 2):
        if position:
            chooser = target
        target = _draw(network, mixtures, among + position, chooser, rng)
    return chooser, target


@inlined
def _draw(network: Network, mixtures: Mixtures, among: int, chooser: int, rng: Generator) -> int:
    """A term by its weight, then a node by that term. A term whose total is zero acts as `random`."""
    formula = mixtures.first[-1 if network.now[0].inward else among]
    while chooser != NOBODY and network.nodes.degree[chooser] >= mixtures.below[formula]:
        formula += 1
    start, stop = mixtures.start[formula], mixtures.start[formula + 1]
    entry = start + (pick(mixtures.running_weight[start:stop], rng.random()) if stop - start > 1 else 0)
    term, keep, node = mixtures.term[entry], mixtures.keep[entry], NOBODY
    while node == NOBODY:
        node = draw_node(network, term, among, chooser, rng)
        if node == NOBODY:
            term, keep = RANDOM_TERM, keep[:0]
        elif len(keep) and rng.random() >= keep[min(network.nodes.degree[node], len(keep) - 1)]:
            node = NOBODY
    return node


@kernel
def refresh_trees(network: Network) -> None:
    """Take up new tables."""
    for tree in range(len(network.trees.term)):
        for node in range(network.now[0].nodes):
            refresh(network, tree, node)
