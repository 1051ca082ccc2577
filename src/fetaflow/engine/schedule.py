"""Lists of operations: keeping them within what a simple graph allows, and giving them times."""

from .codes import ARRIVE, INNER, INWARD, KIND, MORE, PAIR, REMOVE, Array
from .compiling import kernel


@kernel
def fit_in(wanted: Array, nodes: int, links: int, directed: bool, operation: Array) -> tuple[int, int]:
    """Copy the operations that there is room for. An inner link without room waits until there is some.

    Returns the operations written, and the inner links still waiting at the end.
    """
    count = waiting = outward = inward = 0
    for row, code in enumerate(wanted):
        kind = code & KIND
        if kind in (ARRIVE, PAIR):
            nodes, outward, inward = nodes + 1 + (kind == PAIR), 0, 0
        made = inward if code & INWARD else outward
        if kind == INNER:
            waiting += 1
        elif not ((kind == MORE and made >= nodes - 1) or (kind == REMOVE and links == 0)):
            operation[count] = code
            count, links = count + 1, links + (-1 if kind == REMOVE else 1)
            inward, outward = inward + (code >= INWARD), outward + (code < INWARD)
        if waiting and (row + 1 == len(wanted) or wanted[row + 1] & KIND != MORE):
            while waiting and links < nodes * (nodes - 1) // (1 if directed else 2):
                operation[count] = INNER
                count, waiting, links = count + 1, waiting - 1, links + 1
    return count, waiting


@kernel
def stamp(operation: Array, at_zero: int, time: Array) -> None:
    """After the first `at_zero` rows, time moves on at each change but a newcomer's further links."""
    now = 0
    for row in range(len(operation)):
        now += row >= at_zero and operation[row] != MORE
        time[row] = now
