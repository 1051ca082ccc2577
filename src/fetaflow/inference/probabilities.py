"""The choice table: a term's probability of each observed choice."""

from collections.abc import Iterable, Iterator

import numpy as np

from fetaflow.engine.codes import Array
from fetaflow.engine.threads import parallel_map
from fetaflow.models import Term
from fetaflow.models.formula import RANDOM

from .choices import Choices
from .replays import Replay, Slots, replays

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
    if RANDOM in distinct:
        yield slice(None), {RANDOM: 1.0 / size}
    waiting = replays(choices, operation, (term for term in distinct if term != RANDOM))
    if len(waiting) == 1:
        for columns, found in waiting[0].stretches:
            yield columns, _table(choices, operation, waiting[0].terms, columns, found)
        return
    while waiting:
        # Not by the number of threads, which must not change the order of a sum.
        held = np.cumsum([len(replay.terms) * size.size for replay in waiting])
        count = max(2, int(np.count_nonzero(held <= _HELD_AT_ONCE)))
        yield slice(None), _run(choices, operation, waiting[:count])
        del waiting[:count]


def _run(choices: Choices, operation: str, waiting: list[Replay]) -> Table:
    def whole(replay: Replay) -> Table:
        table = {term: np.empty(choices.sets[operation].size.shape) for term in replay.terms}
        for columns, found in replay.stretches:
            for term, slots in zip(replay.terms, found, strict=True):
                _divide(choices, operation, term, columns, slots, table[term][:, columns])
        return table

    return {
        term: own
        for table in parallel_map(whole, waiting, len(choices.history))
        for term, own in table.items()
    }


def _table(choices: Choices, operation: str, terms: list[Term], columns: slice, found: list[Slots]) -> Table:
    shape = choices.sets[operation].size[:, columns].shape
    return {
        term: _divide(choices, operation, term, columns, slots, np.empty(shape))
        for term, slots in zip(terms, found, strict=True)
    }


def _divide(
    choices: Choices, operation: str, term: Term, columns: slice, slots: Slots, result: Array
) -> Array:
    """A term whose total over a choice set is zero acts as `random`."""
    for own, (weight, total), size in zip(
        result, slots, choices.sets[operation].size[:, columns], strict=True
    ):
        with np.errstate(invalid="ignore", divide="ignore"):
            np.divide(weight, total, out=own)
        if total.min(initial=1) <= 0:
            np.divide(1.0, size, out=own, where=total <= 0)
    if term.uses("group") and (firsts := len(result) // 2):  # a first choice has nobody to be the same as
        rest = Term(tuple(f for f in term.factors if f.component.basis != "group") or RANDOM.factors)
        result[:firsts] = choice_table(choices, operation, [rest])[rest][:firsts, columns]
    return result
