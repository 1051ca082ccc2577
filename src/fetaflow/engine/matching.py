"""The deletion rule that steers the degree distribution to a goal."""

import numpy as np
from numpy.random import Generator

from .bands import member
from .choosing import NOBODY, pick
from .compiling import called, inlined, wide
from .graph import linked, neighbours
from .network import Network
from .tree import draw_leaf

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
        around = neighbours(network.graph, first)
        running, total = network.spare_numbers[: len(around)], 0.0
        for place, node in enumerate(around):
            surplus = _surplus(network, node)
            total += surplus if surplus > 0 else _LEAST_WEIGHT / (1 - surplus)
            running[place] = total
        second = wide(around[pick(running, rng.random())])
        gain = _surplus(network, second)
        if gain > best_gain:
            best, best_gain = (first, second), gain
        if gain >= -_SLACK * network.now[0].nodes:
            break
    first, second = best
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
    return wide(member(ranks, network.nodes.degree[ranks.order[rank]], rng.random()))


@inlined
def _surplus(network: Network, node: int) -> int:
    """How many more nodes than in the goal have at least this one's degree."""
    degree, goal = network.nodes.degree[node], network.matching.goal_at_least
    return network.ranks.end[degree] - goal[min(degree, len(goal) - 1)]
