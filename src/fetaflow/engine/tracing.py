"""How things stand before each scored change, whatever the model."""

from .codes import ARRIVE, INNER, MORE, PAIR, REMOVE, Array, Changes
from .compiling import kernel, wide
from .memory import prefetch
from .weights import Nodes, change_degree

# The rows of a trace. The first four are the sizes of an undirected link's choice sets, by slot.
_FIRST_SIZE, _SOURCE_SIZE, _TARGET_SIZE, ROW, SOURCE_DEGREE, TARGET_DEGREE, LARGEST_DEGREE = range(1, 8)
SIZES = {1: slice(2, 3), 2: slice(1, 3), 4: slice(0, 4)}  # by the number of slots


@kernel
def trace(
    changes: Changes, wanted: Array, nodes: Nodes, tally: Array, column: Array, found: Array, questions: Array
) -> int:
    """Fill a column of `found` for each wanted row, and return the largest degree before any change.

    `column` has each operation's first column, and `questions` takes its count of each node's questions.
    `tally` counts nodes by degree, where there are removals; it starts as zeros.
    """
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
            found[ROW, at], found[LARGEST_DEGREE, at] = row, largest
            found[SOURCE_DEGREE, at], found[TARGET_DEGREE, at] = nodes.degree[source], nodes.degree[target]
            chosen = (nodes.in_degree if turned and changes.directed else nodes.out_degree)[source]
            found[_SOURCE_SIZE, at] = chosen if code == REMOVE else present - 1 - chosen
            questions[operation, source] += code in (MORE, INNER)
            if code >= INNER:
                chosen = nodes.degree[target]
                found[_TARGET_SIZE, at] = chosen if code == REMOVE else present - 1 - chosen
                found[0, at] = found[_FIRST_SIZE, at] = linked if code == REMOVE else present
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
