"""The choice table: a term's probability of each observed choice."""

from collections.abc import Iterable, Iterator

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.threads import parallel_map
from fetaflow.models import Term
from fetaflow.models.formula import RANDOM

from .choices import Choices
from .kernels.replay import TOTAL, WEIGHT
from .replays import Replay, replays
from .slots import chunks

_HELD_AT_ONCE = 32_000_000  # probabilities

Table = dict[Term, Array]  # each term's probabilities, by slot and scored change


def choice_table(choices: Choices, operation: str, terms: Iterable[Term], often: bool = False) -> Table:
    size, distinct = choices.sets[operation].size, dict.fromkeys(terms)
    table = {term: 1.0 / size for term in distinct if term == RANDOM or not size.size}
    return table | _run(
        choices, size, replays(choices, operation, (t for t in distinct if t not in table), often)
    )


class TableInPieces:
    """The choice table, some terms or some changes at a time, so that it is never held whole."""

    def __init__(self, choices: Choices, operation: str, terms: Iterable[Term]) -> None:
        self._choices, self._size, self._terms = choices, choices.sets[operation].size, dict.fromkeys(terms)
        self.replays = replays(choices, operation, (term for term in self._terms if term != RANDOM))

    def __iter__(self) -> Iterator[tuple[slice, Table]]:
        size, waiting = self._size, self.replays
        if RANDOM in self._terms:
            yield from ((columns, {RANDOM: 1.0 / size[:, columns]}) for columns in chunks(size.shape[1]))
        if len(waiting) == 1:
            for columns, found in waiting[0].chunks:
                sizes, pairs = size[:, columns], zip(waiting[0].terms, found, strict=True)
                yield columns, {term: _divide(own, sizes, np.empty(sizes.shape)) for term, own in pairs}
            return
        while waiting:
            # Not by the number of threads, which must not change the order of a sum.
            held = np.cumsum([len(replay.terms) * size.size for replay in waiting])
            count = max(2, int(np.count_nonzero(held <= _HELD_AT_ONCE)))
            yield slice(None), _run(self._choices, size, waiting[:count])
            waiting = waiting[count:]


def _run(choices: Choices, size: Array, waiting: list[Replay]) -> Table:
    table = {term: np.empty(size.shape) for replay in waiting for term in replay.terms}

    def fill(replay: Replay) -> None:
        for columns, found in replay.chunks:
            for term, own in zip(replay.terms, found, strict=True):
                _divide(own, size[:, columns], table[term][:, columns])

    parallel_map(fill, [replay for replay in waiting if replay.is_compiled], len(choices.history))
    for replay in waiting:
        if not replay.is_compiled:
            fill(replay)
    return table


def _divide(found: Array, sizes: Array, result: Array) -> Array:
    """A term whose total over a choice set is zero acts as `random`."""
    with np.errstate(invalid="ignore", divide="ignore"):
        np.divide(found[:, WEIGHT], found[:, TOTAL], out=result)
    if found[:, TOTAL].min(initial=1) <= 0:
        np.divide(1.0, sizes, out=result, where=found[:, TOTAL] <= 0)
    return result
