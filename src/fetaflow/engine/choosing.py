"""The choice sets of a simulation."""

import numpy as np

from .codes import Array
from .compiling import called, inlined
from .graph import linked, neighbours
from .network import Network

# Of a newcomer; of an inner link's first and second choice; of a removal's first and second.
NOT_YET_CHOSEN, HAS_ROOM, NOT_LINKED, HAS_LINK, NEIGHBOUR = range(5)
NOBODY = -1

_SPARE_TRIES = 8


@inlined
def has_chosen(network: Network, chooser: int, node: int) -> bool:
    """For a link to a newcomer, every direction is mirrored."""
    return (
        linked(network.graph, node, chooser)
        if network.now[0].inward
        else linked(network.graph, chooser, node)
    )


@inlined
def allowed(network: Network, among: int, chooser: int, node: int) -> bool:
    if among == NOT_YET_CHOSEN:
        if network.nodes.last_link[node] < network.now[0].run_start:
            return True
        if not len(network.graph.pool):
            return False
    elif among in (HAS_ROOM, HAS_LINK):
        return network.nodes.out_degree[node] != (network.now[0].nodes - 1 if among == HAS_ROOM else 0)
    return node != chooser and has_chosen(network, chooser, node) == (among == NEIGHBOUR)


@inlined
def patience(network: Network, among: int, chooser: int) -> int:
    """How many rejected draws cost as much as listing the excluded nodes."""
    if among == HAS_LINK:
        return _SPARE_TRIES + network.now[0].nodes // 8
    return _SPARE_TRIES + (network.nodes.degree[chooser] if chooser != NOBODY else 0)


@called
def list_excluded(network: Network, among: int, chooser: int) -> int:
    """Write the nodes outside the choice set into `spare_nodes`, and return their count."""
    now, found = network.now[0], network.spare_nodes
    # A node without room is linked to every other, so to the newest too.
    centre = now.nodes - 1 if among == HAS_ROOM else chooser
    if among == HAS_LINK:
        suspects = network.bands.order[: now.nodes]
    elif len(network.graph.pool):
        suspects = neighbours(network.graph, centre)
    else:
        suspects = found[: now.row - now.run_start]
        for place, row in enumerate(range(now.run_start, now.row)):
            suspects[place] = network.source[row] + network.target[row] - chooser
    count = 0
    for place in range(len(suspects) + (0 <= centre < now.nodes)):
        found[count] = suspects[place] if place < len(suspects) else centre
        count += not allowed(network, among, chooser, np.int64(found[count]))
    return count


@inlined
def pick(running: Array, uniform: float) -> int:
    """A place drawn from running sums."""
    goal, place = uniform * running[-1], 0
    for index in range(len(running) - 1):
        place += running[index] <= goal
    return place
