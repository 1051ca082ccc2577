"""Drawing a node by one term, within a choice set.

A node is drawn from the whole network and thrown back if it is excluded. After about as many tries as there
are excluded nodes, they are taken out of the reckoning instead. Both ways follow the same law, so a chooser
that is linked to nearly all the weight costs no more than its degree.
"""

import numpy as np
from numpy.random import Generator

from .bands import member
from .codes import Array
from .compiling import called, inlined, view
from .graph import linked, neighbours
from .network import Network, present_weight, refresh
from .tree import draw_leaf, set_leaf
from .weights import epoch_at, present_scale

# The choice sets: of a newcomer; of an inner link's first and second choice; of a removal's first and second.
NOT_YET_CHOSEN, HAS_ROOM, NOT_LINKED, HAS_LINK, NEIGHBOUR = range(5)
RANDOM_TERM = 0
NOBODY = -1

_SPARE_TRIES = 8


@inlined
def draw_node(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    """`NOBODY` if the term's total over the choice set is zero."""
    if (
        among != NEIGHBOUR
        and network.trees.of_term[term] == NOBODY
        and not network.terms.settings[term].inverse
    ):
        node = _try_bands(network, term, among, chooser, rng)
        if node != NOBODY:
            return node
    return _draw_otherwise(network, term, among, chooser, rng)


@inlined
def allowed(network: Network, among: int, chooser: int, node: int) -> bool:
    if among == NOT_YET_CHOSEN:
        return network.nodes.last_link[node] < network.now[0].run_start
    if among == NOT_LINKED:
        return node != chooser and not linked(network.graph, node, chooser)
    return network.nodes.degree[node] != (network.now[0].nodes - 1 if among == HAS_ROOM else 0)


@inlined
def _tries(network: Network, among: int, chooser: int) -> int:
    if among == HAS_LINK:
        return _SPARE_TRIES + network.bands.end[0] - network.bands.end[1]
    return _SPARE_TRIES + (network.nodes.degree[chooser] if chooser != NOBODY else 0)


@view
def _band_masses(network: Network, term: int, less: Array) -> Array:
    """Running sums of each band's nodes, less some, times its top weight."""
    end, masses = network.bands.end, network.spare_numbers[: network.tops.shape[1]]
    total = 0.0
    for band in range(len(masses)):
        total += (end[band] - end[band + 1] - (less[band] if len(less) else 0)) * network.tops[term, band]
        masses[band] = total
    return masses


@inlined
def pick(running: Array, uniform: float) -> int:
    """A place drawn from running sums."""
    goal, place = uniform * running[-1], 0
    for index in range(len(running) - 1):
        place += running[index] <= goal
    return place


@inlined
def _within_top(network: Network, term: int, band: int, node: int, rng: Generator) -> bool:
    weight, top = network.terms.by_degree[term, network.nodes.degree[node]], network.tops[term, band]
    return weight == top or rng.random() * top < weight


@inlined
def _try_bands(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    masses = _band_masses(network, term, network.spare_numbers[:0])
    for _ in range(_tries(network, among, chooser) if masses[-1] > 0 else 0):
        band = pick(masses, rng.random())
        node = member(network.bands, band, rng.random())
        if _within_top(network, term, band, node, rng) and allowed(network, among, chooser, node):
            return node
    return NOBODY


@called
def _draw_otherwise(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    if among == NEIGHBOUR:
        return _draw_listed(network, term, neighbours(network.graph, chooser), rng)
    if network.terms.settings[term].inverse:
        return _draw_inverse(network, term, among, chooser, rng)
    if network.trees.of_term[term] != NOBODY:
        return _draw_from_tree(network, network.trees.of_term[term], among, chooser, rng)
    return _draw_bands_exactly(network, term, among, chooser, rng)


@called
def _list_excluded(network: Network, among: int, chooser: int) -> int:
    """Write the nodes outside the choice set into `spare_nodes`, and return their count."""
    now, found = network.now[0], network.spare_nodes
    # A node without room is linked to every other, so to the newest too.
    centre = now.nodes - 1 if among == HAS_ROOM else chooser
    if among == HAS_LINK:
        suspects = network.bands.order[network.bands.end[1] : network.bands.end[0]]
    elif among == NOT_YET_CHOSEN:
        suspects = network.target[now.run_start : now.row]
    else:
        suspects = neighbours(network.graph, centre)
    count = 0
    for place in range(len(suspects) + (centre != NOBODY)):
        found[count] = suspects[place] if place < len(suspects) else centre
        count += not allowed(network, among, chooser, np.int64(found[count]))
    return count


@inlined
def _draw_bands_exactly(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    less = network.spare_numbers[network.tops.shape[1] : 2 * network.tops.shape[1]]
    for band in range(len(less)):
        less[band] = 0
    if _band_masses(network, term, less)[-1] == 0:
        return NOBODY
    for node in network.spare_nodes[: _list_excluded(network, among, chooser)]:
        less[network.bands.of_degree[network.nodes.degree[node]]] += 1
    masses = _band_masses(network, term, less)
    while masses[-1] > 0:
        band = pick(masses, rng.random())
        node = member(network.bands, band, rng.random())
        while not allowed(network, among, chooser, node):
            node = member(network.bands, band, rng.random())
        if _within_top(network, term, band, node, rng):
            return node
    return NOBODY


@inlined
def _draw_from_tree(network: Network, tree: int, among: int, chooser: int, rng: Generator) -> int:
    trees = network.trees
    sums, term, tries = trees.sums[tree], trees.term[tree], _tries(network, among, chooser)
    excluded, chosen = network.spare_nodes[:0], NOBODY
    while chosen == NOBODY and sums[-1] > 0:
        node = draw_leaf(sums, trees.levels, rng.random())
        if node == NOBODY:
            continue
        if not allowed(network, among, chooser, node):
            tries -= 1
            if tries == 0:
                excluded = network.spare_nodes[: _list_excluded(network, among, chooser)]
                for other in excluded:
                    set_leaf(sums, trees.levels, other, 0.0)
        elif not network.terms.settings[term].slope or rng.random() * sums[node] < present_weight(
            network, term, node, trees.epoch[tree]
        ):
            chosen = node
        else:
            refresh(network, tree, node)
    for other in excluded:
        refresh(network, tree, other)
    return chosen


@inlined
def _ceiling(network: Network, term: int) -> float:
    return network.terms.ceiling[term, network.nodes.degree[network.ranks.order[0]]]


@called
def _draw_listed(network: Network, term: int, nodes: Array, rng: Generator) -> int:
    now, inverse = network.now[0], network.terms.settings[term].inverse
    if term == RANDOM_TERM:
        return nodes[int(rng.random() * len(nodes))]
    epoch = epoch_at(network.terms, term, now.row, now.tick)
    offset, scale = 0.0, 1.0
    if inverse:
        offset, scale = _ceiling(network, term), -present_scale(network.terms, term, now.row, now.tick)
    running, total = network.spare_numbers[: len(nodes)], 0.0
    for place, node in enumerate(nodes):
        total += offset + scale * present_weight(network, term, node, epoch)
        running[place] = total
    return nodes[pick(running, rng.random())] if total > 0 else NOBODY


@inlined
def _draw_inverse(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    """Uniform draws, each kept by its share of the ceiling; if that takes long, a draw from the full list."""
    now = network.now[0]
    epoch = epoch_at(network.terms, term, now.row, now.tick)
    ceiling, scale = _ceiling(network, term), present_scale(network.terms, term, now.row, now.tick)
    for _ in range(now.nodes):
        node = int(rng.random() * now.nodes)
        weight = ceiling - scale * present_weight(network, term, node, epoch)
        if rng.random() * ceiling < weight and allowed(network, among, chooser, node):
            return node
    count = 0
    for node in range(now.nodes):
        network.spare_nodes[count] = node
        count += allowed(network, among, chooser, np.int64(node))
    return _draw_listed(network, term, network.spare_nodes[:count], rng)
