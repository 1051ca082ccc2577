"""Drawing by the terms that depend on the pair: common neighbours, and links that are returned."""

from numpy.random import Generator

from .choosing import MOST_LISTED, NOBODY, allowed, has_chosen, pick
from .compiling import called, inlined, wide
from .graph import neighbours
from .network import Network, fetch_node

_TRIES = 32


@called
def draw_by_pairs(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    if chooser == NOBODY or network.nodes.degree[chooser] == 0:
        return NOBODY
    if network.terms.settings[term].reciprocal:
        return _draw_reciprocal(network, among, chooser, rng)
    node = _try_closure(network, term, among, chooser, rng)
    return node if node != NOBODY else _list_closure(network, term, among, chooser, rng)


@inlined
def _any_neighbour(network: Network, node: int, rng: Generator) -> int:
    around = neighbours(network.graph, node)
    return wide(around[int(rng.random() * len(around))])


@inlined
def _returns(network: Network, among: int, chooser: int, node: int) -> bool:
    return has_chosen(network, node, chooser) and allowed(network, among, chooser, node)


@inlined
def _draw_reciprocal(network: Network, among: int, chooser: int, rng: Generator) -> int:
    for _ in range(network.graph.lists[chooser].size // 4):
        node = _any_neighbour(network, chooser, rng)
        if _returns(network, among, chooser, node):
            return node
    count = 0
    for node in neighbours(network.graph, chooser):
        network.spare_nodes[count] = node
        count += _returns(network, among, chooser, wide(node))
    return network.spare_nodes[int(rng.random() * count)] if count else NOBODY


@inlined
def _through(network: Network, term: int, chooser: int, middle: int) -> float:
    """The weight of each path by way of this neighbour."""
    if network.graph.directed and not has_chosen(network, chooser, middle):
        return 0.0
    return network.terms.by_degree[term, network.nodes.degree[middle]]


@inlined
def _closes(network: Network, among: int, chooser: int, middle: int, node: int) -> bool:
    onward = not network.graph.directed or has_chosen(network, middle, node)
    return onward and allowed(network, among, chooser, node)


@inlined
def _try_closure(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    """A neighbour by the weight of all its paths, then one of its own, if that is in the choice set."""
    lists, around = network.graph.lists, neighbours(network.graph, chooser)
    # A hub need not weigh all its neighbours, if uniform draws are kept often enough.
    most = network.terms.ceiling[term, network.now[0].largest_degree]
    for _ in range(len(around) // 4):
        middle = _any_neighbour(network, chooser, rng)
        if rng.random() * most < _through(network, term, chooser, middle) * lists[middle].size:
            node = _any_neighbour(network, middle, rng)
            if _closes(network, among, chooser, middle, node):
                return node
        if len(around) > MOST_LISTED and not len(network.graph.places):  # so every row is a link
            node = _try_any_link(network, term, among, chooser, rng)
            if node != NOBODY:
                return node
    running, total, paths = network.spare_numbers[: len(around)], 0.0, 0
    for place, other in enumerate(around):
        total += _through(network, term, chooser, wide(other)) * lists[other].size
        running[place], paths = total, paths + lists[other].size
    for _ in range(min(paths, max(_TRIES, paths // len(around))) if total > 0 else 0):
        middle = wide(around[pick(running, rng.random())])
        node = _any_neighbour(network, middle, rng)
        fetch_node(network, chooser, node)
        if _closes(network, among, chooser, middle, node):
            return node
    return NOBODY


@inlined
def _try_any_link(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    """A large hub's neighbours are an end of many links, so any link may be a path's second step."""
    now, by_degree = network.now[0], network.terms.by_degree[term]
    row = int(rng.random() * now.row)
    middle, node = wide(network.source[row]), wide(network.target[row])
    if now.inward if network.graph.directed else rng.random() < 0.5:
        middle, node = node, middle
    most = max(by_degree[1], by_degree[now.largest_degree])
    kept = rng.random() * most < by_degree[network.nodes.degree[middle]]
    return (
        node
        if kept and has_chosen(network, chooser, middle) and allowed(network, among, chooser, node)
        else NOBODY
    )


@inlined
def _list_closure(network: Network, term: int, among: int, chooser: int, rng: Generator) -> int:
    """Walk every path, keeping each with its share of the weight so far."""
    chosen, total = NOBODY, 0.0
    for middle in neighbours(network.graph, chooser):
        weight = _through(network, term, chooser, wide(middle))
        for node in neighbours(network.graph, middle)[: len(network.spare_nodes) if weight else 0]:
            if _closes(network, among, chooser, wide(middle), wide(node)):
                total += weight
                chosen = node if rng.random() * total < weight else chosen
    return chosen
