"""How things stand before each scored change, whatever the model."""

from typing import NamedTuple

import numpy as np

from .codes import ARRIVE, INNER, MORE, PAIR, REMOVE, Array, Changes
from .compiling import kernel, wide
from .memory import prefetch
from .weights import Nodes, blank_nodes, change_degree

# The rows that the kernel fills. The first four are the sizes of an undirected link's choice sets, by slot.
_SOURCE_SIZE, _TARGET_SIZE, _ROW, _SOURCE_DEGREE, _TARGET_DEGREE, _LARGEST_DEGREE = range(2, 8)


class Trace(NamedTuple):
    """One operation's wanted changes, a column each, as `ChoiceSets` keeps them."""

    rows: Array
    size: Array
    degree: Array
    largest_degree: Array
    questions: Array  # by node: how often an added link asks for the total over its neighbours


def trace(changes: Changes, wanted: list[Array], count: int) -> tuple[list[Trace], int]:
    """A trace of the wanted rows of `new`, `inner` and `remove`; and the largest degree before any change."""
    edges = np.cumsum([0, *map(np.count_nonzero, wanted)])
    found, questions = np.empty((_LARGEST_DEGREE + 1, edges[-1]), np.int32), np.zeros((3, count), np.int32)
    tally = np.zeros(2 * count if REMOVE in changes.operation else 0, np.int32)
    nodes, any_wanted = blank_nodes(count, changes.directed), wanted[0] | wanted[1] | wanted[2]
    largest = _trace(changes, any_wanted, nodes, tally, edges.copy(), found, questions)
    between_two = slice(1, 3) if changes.directed else slice(0, 4)
    slots = slice(_SOURCE_SIZE, _SOURCE_SIZE + 1), between_two, between_two
    return [
        Trace(own[_ROW], own[sizes], own[_SOURCE_DEGREE:_LARGEST_DEGREE], own[_LARGEST_DEGREE], asked)
        for own, sizes, asked in zip(np.split(found, edges[1:-1], axis=1), slots, questions, strict=True)
    ], largest


@kernel
def _trace(
    changes: Changes, wanted: Array, nodes: Nodes, tally: Array, column: Array, found: Array, questions: Array
) -> int:
    """`column` has each operation's first. `tally` counts nodes by degree, where the largest can fall."""
    present = linked = largest = ever = 0
    for row in range(len(changes.source)):
        source, target, code = wide(changes.source[row]), wide(changes.target[row]), changes.operation[row]
        turned, ahead = changes.turned[row], min(row + 16, len(wanted) - 1)
        prefetch(nodes.degree, changes.source[ahead])
        prefetch(nodes.degree, changes.target[ahead])
        present, ever = source + 1 if code in (ARRIVE, PAIR) else present, max(ever, largest)
        if wanted[row]:
            operation = max(code - MORE, 0)
            at = column[operation]
            column[operation] += 1
            found[_ROW, at], found[_LARGEST_DEGREE, at] = row, largest
            found[_SOURCE_DEGREE, at], found[_TARGET_DEGREE, at] = nodes.degree[source], nodes.degree[target]
            chosen = (nodes.in_degree if turned and changes.directed else nodes.out_degree)[source]
            found[_SOURCE_SIZE, at] = chosen if code == REMOVE else present - 1 - chosen
            questions[operation, source] += code in (MORE, INNER)
            if code >= INNER:
                chosen = nodes.degree[target]
                found[_TARGET_SIZE, at] = chosen if code == REMOVE else present - 1 - chosen
                found[0, at] = found[1, at] = linked if code == REMOVE else present
                questions[operation, target] += code == INNER
        sign = -1 if code == REMOVE else 1
        for end in (source, target):
            linked -= nodes.out_degree[end] > 0
            change_degree(nodes, end, (end == target) != turned, sign, changes.directed)
            linked += nodes.out_degree[end] > 0
            new = nodes.degree[end]
            largest = max(largest, new)
            if len(tally):
                tally[new - sign] -= 1
                tally[new] += 1
                largest -= new < largest and tally[largest] == 0
    return ever
