"""The choice sets of a simulation."""

from .codes import Array
from .compiling import called, inlined, wide
from .graph import enter_links, linked
from .network import Network

# Of a newcomer; of an inner link's first and second choice; of a removal's first and second; no limit.
NOT_YET_CHOSEN, HAS_ROOM, NOT_LINKED, HAS_LINK, NEIGHBOUR, ANYONE = range(6)
NOBODY = -1
# A hub with more neighbours tries to find its choice by chance, before it weighs them all.
MOST_LISTED = 16_384


@inlined
def has_chosen(network: Network, chooser: int, node: int) -> bool:
    """For a link to a newcomer, every direction is mirrored."""
    now, graph = network.now[0], network.graph
    # Without lists, links are entered only when one is asked for: by then their slots have been fetched.
    if not len(graph.pool) and now.entered < now.row:
        enter_links(graph, network.source, network.target, now.entered, now.row)
        now.entered = now.row
    return linked(graph, node, chooser) if now.inward else linked(graph, chooser, node)


@inlined
def allowed(network: Network, among: int, chooser: int, node: int) -> bool:
    if among == NOT_YET_CHOSEN:
        if network.nodes.last_link[node] < network.now[0].run_start:
            return True
        if not len(network.graph.keys):
            return False
    elif among in (HAS_ROOM, HAS_LINK):
        return network.nodes.out_degree[node] != (network.now[0].nodes - 1 if among == HAS_ROOM else 0)
    elif among == ANYONE:
        return True
    return node != chooser and has_chosen(network, chooser, node) == (among == NEIGHBOUR)


@inlined
def nearly_full(network: Network, among: int, chooser: int) -> bool:
    """Whether so few nodes are left to the chooser that listing them beats finding one by chance."""
    left = network.now[0].nodes - 1 - network.nodes.out_degree[chooser]
    return among == NOT_LINKED and left * left <= network.now[0].nodes


@called
def list_unlinked(network: Network, chooser: int) -> int:
    """Bring the list of nodes that the chooser has no link to up to date, and return its row in `unlinked`.

    A row holds its owner, the nodes looked at so far, its length, and then the list.
    """
    place, nodes = chooser % len(network.unlinked), network.now[0].nodes
    row, left = network.unlinked[place], nodes - 1 - network.nodes.out_degree[chooser]
    for afresh in (row[0] != chooser, True):
        seen, length, count = (0, 0, 0) if afresh else (row[1], row[2], 0)
        for index in range(length + nodes - seen):
            node = wide(row[3 + index] if index < length else seen + index - length)
            if allowed(network, NOT_LINKED, chooser, node):
                row[3 + count] = node
                count += 1
        row[0], row[1], row[2] = chooser, nodes, count
        if count == left:  # otherwise a removal has freed a node that the list had let go
            break
    return place


@inlined
def pick(running: Array, uniform: float) -> int:
    """A place drawn from running sums."""
    goal, place = uniform * running[-1], 0
    for index in range(len(running) - 1):
        place += running[index] <= goal
    return place
