"""The deletion rule that steers the degree distribution to a goal."""

from numpy.random import Generator

from .bands import member
from .compiling import called
from .drawing import NOBODY, pick
from .graph import neighbours
from .network import Network
from .tree import draw_leaf

# Lets a node lose a link when none of its neighbours has any to spare.
_LEAST_WEIGHT = 0.01


@called
def draw_matching(network: Network, rng: Generator) -> tuple[int, int]:
    """The ends of a link to remove.

    The first is a node whose degree is above the goal for its rank, by how far. So a hub that has outgrown
    its place counts for every link too many. The second is a neighbour, by the surplus of nodes with at
    least its degree.
    """
    ranks, matching, degree = network.ranks, network.matching, network.nodes.degree
    rank = draw_leaf(matching.excess, matching.levels, rng.random())
    if rank == NOBODY:
        rank = int(rng.random() * ranks.end[1])
    first = member(ranks, degree[ranks.order[rank]], rng.random())
    around = neighbours(network.graph, first)
    running, total = network.spare_numbers[: len(around)], 0.0
    for place, node in enumerate(around):
        goal = matching.goal_at_least[min(degree[node], len(matching.goal_at_least) - 1)]
        total += max(ranks.end[degree[node]] - goal, 0) + _LEAST_WEIGHT
        running[place] = total
    return first, around[pick(running, rng.random())]
