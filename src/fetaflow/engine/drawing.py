"""Drawing a node by one term, within a choice set.

A node is drawn from the whole network and thrown back if it is excluded. If that keeps happening, each node
that is thrown back is taken out of the reckoning for the rest of the draw. The law is the same, and a chooser
that is linked to nearly all the weight costs only as many tries as it has heavy neighbours.
"""

from numpy.random import Generator

from .bands import member
from .choosing import ANYONE, MOST_LISTED, NEIGHBOUR, NOBODY, allowed, list_unlinked, nearly_full, pick
from .closing import draw_by_pairs
from .codes import Array
from .compiling import called, inlined, view, wide
from .graph import neighbours
from .network import BY_BANDS, BY_PAIRS, BY_TREE, Network, fetch_node, present_weight, refresh
from .tree import draw_leaf, set_leaf
from .weights import epoch_at, present_scale

RANDOM_TERM = 0
_PLAIN_TRIES = 6


@inlined
def draw_node(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    """`NOBODY` if the term's total over the choice set is zero."""
    if (
        network.method[term] == BY_BANDS
        and among != NEIGHBOUR
        and not network.terms.settings[term].uses_groups
    ):
        node = _try_bands(network, term, among, chooser, rng)
        if node != NOBODY:
            return node
    return _draw_otherwise(network, term, among, chooser, rng)


@called
def _draw_otherwise(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    if network.method[term] == BY_PAIRS:
        return draw_by_pairs(network, term, among, chooser, rng)
    if among == NEIGHBOUR:
        return _draw_neighbour(network, term, chooser, rng)
    if nearly_full(network, among, chooser):
        row = network.unlinked[list_unlinked(network, chooser)]
        return _draw_listed(network, term, among, chooser, row[3 : 3 + row[2]], rng)
    # A group's members are listed a few at each try, so that a small group is soon drawn from directly.
    by_group, listed, last = chooser != NOBODY and network.terms.settings[term].uses_groups, 0, chooser
    node = _draw_from_all(network, term, among, chooser, rng)
    while by_group and node != NOBODY and not _in_group(network, term, chooser, node):
        for _ in range(8):
            last = wide(network.terms.next_in_group[term, last])
            if last == chooser:
                return _draw_listed(network, term, among, chooser, network.spare_members[:listed], rng)
            network.spare_members[listed] = last
            listed += last < network.now[0].nodes
        node = _draw_from_all(network, term, among, chooser, rng)
    return node


@inlined
def _draw_neighbour(network: Network, term: int, chooser: int, rng: Generator) -> int:
    """A large hub's neighbours hold enough of the weight to be met by drawing from all nodes."""
    around, method = neighbours(network.graph, chooser), network.method[term]
    by_chance = len(around) > MOST_LISTED and term != RANDOM_TERM and method in (BY_BANDS, BY_TREE)
    for _ in range(len(around) // 128 if by_chance else 0):
        node = _draw_from_all(network, term, wide(ANYONE), wide(NOBODY), rng)
        if node == NOBODY:
            break
        alike = not network.terms.settings[term].uses_groups or _in_group(network, term, chooser, node)
        if alike and allowed(network, wide(NEIGHBOUR), chooser, node):
            return node
    return _draw_listed(network, term, wide(NEIGHBOUR), chooser, around, rng)


@inlined
def _in_group(network: Network, term: int, chooser: int, node: int) -> bool:
    return 0 <= network.terms.group[term, chooser] == network.terms.group[term, node]


@called
def _draw_from_all(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    if network.method[term] == BY_TREE:
        return _draw_from_tree(network, network.trees.of_term[term], among, chooser, rng)
    if network.method[term] != BY_BANDS:
        return _draw_inverse(network, term, among, chooser, rng)
    node = (
        _try_bands(network, term, among, chooser, rng) if network.terms.settings[term].uses_groups else NOBODY
    )
    return node if node != NOBODY else _draw_bands_exactly(network, term, among, chooser, rng)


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
def _within_top(network: Network, term: int, band: int, node: int, rng: Generator) -> bool:
    weight, top = network.by_banded[term, network.banded[node]], network.tops[term, band]
    return weight == top or rng.random() * top < weight


@inlined
def _try_bands(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    masses = _band_masses(network, term, network.spare_numbers[:0])
    for _ in range(_PLAIN_TRIES if masses[-1] > 0 else 0):
        band = pick(masses, rng.random())
        node = wide(member(network.bands, band, rng.random()))
        fetch_node(network, chooser, node)
        if _within_top(network, term, band, node, rng) and allowed(network, among, chooser, node):
            return node
    return NOBODY


@inlined
def _draw_bands_exactly(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    less = network.spare_numbers[network.tops.shape[1] : 2 * network.tops.shape[1]]
    for band in range(len(less)):
        less[band] = 0
    masses, chosen, thrown = _band_masses(network, term, less), NOBODY, 0
    while chosen == NOBODY and masses[-1] > 0:
        band = pick(masses, rng.random())
        node = wide(member(network.bands, band, rng.random()))
        while network.thrown_back[node]:
            node = wide(member(network.bands, band, rng.random()))
        if not allowed(network, among, chooser, node):
            network.thrown_back[node], network.spare_nodes[thrown] = True, node
            less[band] += 1
            thrown += 1
            masses = _band_masses(network, term, less)
        elif _within_top(network, term, band, node, rng):
            chosen = node
    for other in network.spare_nodes[:thrown]:
        network.thrown_back[other] = False
    return chosen


@inlined
def _draw_from_tree(network: Network, tree: int, among: int, chooser: int, rng: Generator) -> int:
    trees = network.trees
    sums, term, chosen, thrown = trees.sums[tree], trees.term[tree], NOBODY, -_PLAIN_TRIES
    while chosen == NOBODY and sums[-1] > 0:
        node = draw_leaf(sums, trees.levels, rng.random())
        if node == NOBODY:
            continue
        fetch_node(network, chooser, node)
        if not allowed(network, among, chooser, node):
            if thrown >= 0:
                network.spare_nodes[thrown] = node
                set_leaf(sums, trees.levels, node, 0.0)
            thrown += 1
        elif not network.terms.settings[term].slope or rng.random() * sums[node] < present_weight(
            network, term, node, trees.epoch[tree]
        ):
            chosen = node
        else:
            refresh(network, tree, node)
    for other in network.spare_nodes[: max(thrown, 0)]:
        refresh(network, tree, wide(other))
    return chosen


@inlined
def _inverse_line(network: Network, term: int) -> tuple[float, float]:
    """What an `inverse` term makes of a stored weight: an offset and a factor."""
    now = network.now[0]
    largest = network.nodes.degree[network.ranks.order[0]]
    return network.terms.ceiling[term, largest], -present_scale(network.terms, term, now.row, now.tick)


@called
def _draw_listed(network: Network, term: int, among: int, chooser: int, nodes: Array, rng: Generator) -> int:
    now, settings = network.now[0], network.terms.settings[term]
    sure = among == NEIGHBOUR and not network.graph.directed
    if sure and term == RANDOM_TERM:
        return nodes[int(rng.random() * len(nodes))]
    epoch = epoch_at(network.terms, term, now.row, now.tick)
    offset, scale = _inverse_line(network, term) if settings.inverse else (0.0, 1.0)
    running, total = network.spare_numbers[: len(nodes)], 0.0
    for place in range(len(nodes)):
        node = wide(nodes[place])
        is_open = sure or allowed(network, among, chooser, node)
        if is_open and (not settings.uses_groups or _in_group(network, term, chooser, node)):
            total += offset + scale * present_weight(network, term, node, epoch)
        running[place] = total
    return nodes[pick(running, rng.random())] if total > 0 else NOBODY


@inlined
def _draw_inverse(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    """Uniform draws, each kept by its share of the ceiling; if that takes long, a draw from the full list."""
    now = network.now[0]
    epoch = epoch_at(network.terms, term, now.row, now.tick)
    ceiling, scale = _inverse_line(network, term)
    for _ in range(now.nodes):
        node = int(rng.random() * now.nodes)
        weight = ceiling + scale * present_weight(network, term, node, epoch)
        if rng.random() * ceiling < weight and allowed(network, among, chooser, node):
            return node
    return _draw_listed(network, term, among, chooser, network.bands.order[: now.nodes], rng)
