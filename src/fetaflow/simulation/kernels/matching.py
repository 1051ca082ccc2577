"""The deletion rule that steers the degree distribution to a goal."""

import numpy as np
from numpy.random import Generator

from fetaflow.compiled.decorators import called, inlined, wide
from fetaflow.compiled.events import NOBODY
from fetaflow.compiled.graph import linked, neighbours
from fetaflow.compiled.sum_tree import draw_leaf, pick

from .bands import member
from .candidates import MOST_LISTED
from .network import Network, fetch_node

# Lets a node lose a link when none of its neighbours has any to spare.
_LEAST_WEIGHT = 0.01
# A link is drawn again, up to so many times, if its second end's degree is short by this share of the nodes.
_TRIES = 8
_SLACK = 0.005


@called
def draw_matching(network: Network, rng: Generator) -> tuple[int, int]:
    """The ends of a link to remove.

    The first is a node whose degree is above the goal for its rank, by how far. So a hub that has outgrown
    its place counts for every link too many. The second is a neighbour, by the surplus of nodes with at
    least its degree.
    """
    best = (NOBODY, NOBODY)
    best_gain = -np.inf
    for _ in range(_TRIES):
        first = _draw_first(network, rng)
        fetch_node(network, wide(NOBODY), first)
        second = _draw_second(network, first, rng)
        gain = _surplus(network, second)
        if gain > best_gain:
            best, best_gain = (first, second), gain
        if gain >= -_SLACK * network.acts.now[0].arrived:
            break
    first, second = best
    fetch_node(network, first, second)
    forth, back = linked(network.graph, first, second), linked(network.graph, second, first)
    return (
        (second, first) if back and (not forth or (network.graph.directed and rng.random() < 0.5)) else best
    )


@inlined
def _draw_first(network: Network, rng: Generator) -> int:
    ranks, matching = network.ranks, network.matching
    rank = draw_leaf(matching.excess, matching.levels, rng.random())
    if rank == NOBODY:
        rank = int(rng.random() * ranks.end[1])
    return member(ranks, wide(network.nodes.degree[ranks.order[rank]]), rng.random())


@inlined
def _draw_second(network: Network, first: int, rng: Generator) -> int:
    """A large hub's neighbours are tried by rejection sampling, before all are weighed."""
    around = neighbours(network.graph, first)
    if len(around) > MOST_LISTED:
        most = _largest_weight(network)
        for _ in range(len(around) // 4):
            node = wide(around[int(rng.random() * len(around))])
            if rng.random() * most < _weight(network, node):
                return node
    running, total = network.spare_numbers[: len(around)], 0.0
    for place, other in enumerate(around):
        total += _weight(network, wide(other))
        running[place] = total
    return wide(around[pick(running, rng.random())])


@inlined
def _largest_weight(network: Network) -> float:
    """A weight goes by degree alone, so this looks at one node of each."""
    ranks, rank, most = network.ranks, 0, 0.0
    while rank < ranks.end[1]:
        node = wide(ranks.order[rank])
        most, rank = max(most, _weight(network, node)), ranks.end[network.nodes.degree[node]]
    return most


@inlined
def _weight(network: Network, node: int) -> float:
    surplus = _surplus(network, node)
    return float(surplus) if surplus > 0 else _LEAST_WEIGHT / (1 - surplus)


@inlined
def _surplus(network: Network, node: int) -> int:
    """How many more nodes than in the goal have at least this one's degree."""
    degree, goal = network.nodes.degree[node], network.matching.goal_at_least
    return network.ranks.end[degree] - goal[min(degree, len(goal) - 1)]
