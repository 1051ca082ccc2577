"""The choice table: a term's probability of each observed choice."""

from collections.abc import Iterable, Iterator

import numpy as np

from fetaflow.engine.codes import Array
from fetaflow.engine.threads import parallel_map
from fetaflow.models import Term
from fetaflow.models.formula import RANDOM

from .choices import Choices
from .replays import Replay, Slots, replays
from .slots import CHUNK

_HELD_AT_ONCE = 32_000_000  # probabilities

Table = dict[Term, Array]  # each term's probabilities, by slot and scored change


def choice_table(choices: Choices, operation: str, terms: Iterable[Term]) -> Table:
    size, distinct = choices.sets[operation].size, dict.fromkeys(terms)
    table = {term: 1.0 / size for term in distinct if term == RANDOM or not size.size}
    return table | _run(
        choices, operation, replays(choices, operation, (t for t in distinct if t not in table))
    )


def table_in_pieces(choices: Choices, operation: str, terms: Iterable[Term]) -> Iterator[tuple[slice, Table]]:
    """The choice table, some terms or some changes at a time, so that it is never held whole."""
    size, distinct = choices.sets[operation].size, dict.fromkeys(terms)
    for start in range(0, size.shape[1] if RANDOM in distinct else 0, CHUNK):
        columns = slice(start, start + CHUNK)
        yield columns, {RANDOM: 1.0 / size[:, columns]}
    waiting = replays(choices, operation, (term for term in distinct if term != RANDOM))
    if len(waiting) == 1:
        for columns, found in waiting[0].stretches:
            sizes = size[:, columns]
            pairs = zip(waiting[0].terms, found, strict=True)
            yield columns, {term: _divide(slots, sizes, np.empty(sizes.shape)) for term, slots in pairs}
        return
    while waiting:
        # Not by the number of threads, which must not change the order of a sum.
        held = np.cumsum([len(replay.terms) * size.size for replay in waiting])
        count = max(2, int(np.count_nonzero(held <= _HELD_AT_ONCE)))
        yield slice(None), _run(choices, operation, waiting[:count])
        del waiting[:count]


def _run(choices: Choices, operation: str, waiting: list[Replay]) -> Table:
    size = choices.sets[operation].size
    table = {term: np.empty(size.shape) for replay in waiting for term in replay.terms}

    def fill(replay: Replay) -> None:
        for columns, found in replay.stretches:
            for term, slots in zip(replay.terms, found, strict=True):
                _divide(slots, size[:, columns], table[term][:, columns])

    parallel_map(fill, waiting, len(choices.history))
    return table


def _divide(slots: Slots, sizes: Array, result: Array) -> Array:
    """A term whose total over a choice set is zero acts as `random`."""
    for own, (weight, total), size in zip(result, slots, sizes, strict=True):
        with np.errstate(invalid="ignore", divide="ignore"):
            np.divide(weight, total, out=own)
        if total.min(initial=1) <= 0:
            np.divide(1.0, size, out=own, where=total <= 0)
    return result
