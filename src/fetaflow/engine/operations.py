"""Reading an ordered list of changes as operations."""

from .codes import ARRIVE, INNER, MORE, PAIR, REMOVE, Array
from .compiling import kernel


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


@kernel
def trace_degrees(
    source: Array, target: Array, operation: Array, degree: Array, tally: Array, before: Array
) -> None:
    """Record, before each change: both ends' degrees, the nodes that have a link, and the largest degree.

    `degree` (by node) and `tally` (nodes by degree) start as zeros.
    """
    linked = largest = 0
    for row in range(len(source)):
        before[0, row], before[1, row] = degree[source[row]], degree[target[row]]
        before[2, row], before[3, row] = linked, largest
        for end in (source[row], target[row]):
            old = degree[end]
            new = old - 1 if operation[row] == REMOVE else old + 1
            degree[end] = new
            tally[old] -= 1
            tally[new] += 1
            linked += (old == 0) - (new == 0)
            if new > largest or (old == largest and tally[old] == 0):
                largest = new
