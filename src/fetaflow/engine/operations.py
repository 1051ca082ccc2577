"""Reading an ordered list of changes as operations."""

from .codes import ARRIVE, INNER, MORE, PAIR, REMOVE, Array, Changes
from .compiling import kernel, wide
from .weights import Nodes, change_degree


@kernel
def classify(
    source: Array, target: Array, removes: Array, tied: Array, number: Array, operation: Array
) -> int:
    """Fill `operation`, renumber the ends in order of arrival, and return the count of nodes.

    `number` maps old numbers to new, and starts as -1. `tied` marks changes at the time of the one before.
    A pair's source is numbered last, so the newest node always has the highest number.
    """
    nodes = 0
    newest = -1
    for row in range(len(source)):
        arrivals = 0
        for end in (target[row], source[row]):
            if number[end] < 0:
                number[end] = newest = nodes
                nodes += 1
                arrivals += 1
        source[row], target[row] = number[source[row]], number[target[row]]
        if arrivals:
            operation[row] = ARRIVE if arrivals == 1 else PAIR
        elif not removes[row] and tied[row] and max(source[row], target[row]) == newest:
            operation[row] = MORE
        else:
            operation[row] = REMOVE if removes[row] else INNER
            newest = -1
    return nodes


# The rows of a trace: each end's degree, the nodes barred to the source, and two figures of the network.
SOURCE_DEGREE, TARGET_DEGREE, BARRED, LINKED_NODES, LARGEST_DEGREE = range(5)


@kernel
def trace_degrees(changes: Changes, nodes: Nodes, tally: Array, before: Array) -> None:
    """Record how things stand before each change. `tally` counts nodes by degree, and starts as zeros."""
    linked = largest = 0
    for row in range(len(changes.source)):
        source, target = wide(changes.source[row]), wide(changes.target[row])
        turned, sign = changes.turned[row], -1 if changes.operation[row] == REMOVE else 1
        before[SOURCE_DEGREE, row], before[TARGET_DEGREE, row] = nodes.degree[source], nodes.degree[target]
        before[BARRED, row] = (nodes.in_degree if turned and changes.directed else nodes.out_degree)[source]
        before[LINKED_NODES, row], before[LARGEST_DEGREE, row] = linked, largest
        for end in (source, target):
            linked -= nodes.out_degree[end] > 0
            change_degree(nodes, end, (end == target) != turned, sign, row, changes.directed)
            linked += nodes.out_degree[end] > 0
            new = nodes.degree[end]
            tally[new - sign] -= 1
            tally[new] += 1
            if new > largest or (new - sign == largest and tally[largest] == 0):
                largest = new
