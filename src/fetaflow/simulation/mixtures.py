"""A model's formulas as the arrays that the growth kernel takes."""

from collections.abc import Sequence

import numpy as np

from fetaflow.engine import choosing
from fetaflow.engine.codes import Array
from fetaflow.engine.growing import Mixtures
from fetaflow.models import Model, Term

# In the kernel's order: each choice set, then that of a link to a newcomer.
_CHOICES = {
    choosing.NOT_YET_CHOSEN: ("new", "second", False),
    choosing.HAS_ROOM: ("inner", "first", False),
    choosing.NOT_LINKED: ("inner", "second", False),
    choosing.HAS_LINK: ("remove", "first", False),
    choosing.NEIGHBOUR: ("remove", "second", False),
    -1: ("new", "second", True),
}
_MILD, _LONGEST_CURVE = 30, 10_000


def mixtures(model: Model, since: str | None, operations: Sequence[str], number: dict[Term, int]) -> Mixtures:
    """The formulas that hold from a time. Terms that `number` does not list yet are added to it."""
    first: list[int] = []
    below: list[float] = []
    start, terms, curves = [0], [], []
    running: list[float] = []
    for operation, position, inward in _CHOICES.values():
        first.append(len(below))
        for part in model.parts(operation) if operation in operations else ():
            if getattr(part, position) and part.since == since and part.inward in (None, inward):
                used = [(weight, term) for weight, term in part.formula if weight > 0]
                for _, term in used:
                    rest, curve = _less_mild_curve(term)
                    terms.append(number.setdefault(rest, len(number)))
                    curves.append(curve)
                running += np.cumsum([weight for weight, _ in used]).tolist()
                below.append(part.high)
                start.append(len(terms))
    keep = np.ones((len(curves), max(map(len, curves), default=0)))
    for row, curve in zip(keep, curves, strict=True):
        if len(curve):
            row[:] = np.pad(curve, (0, len(row) - len(curve)), "edge")
    arrays = np.array(first), np.array(below, float), np.array(start), np.array(terms, int), np.array(running)
    return Mixtures(*arrays, keep)


def _less_mild_curve(term: Term) -> tuple[Term, Array]:
    """A mild curve is drawn by rejection, so that terms that differ only in it share one sum tree."""
    *rest, last = term.factors
    if rest and last.name == "curve":
        starts, weights = np.array(last.arguments[0]).T
        if 0 < weights.max() <= _MILD * weights.min() and starts.max() <= _LONGEST_CURVE:
            by_degree = last.component.function(np.arange(starts.max() + 1), *last.arguments)
            return Term(tuple(rest)), by_degree / weights.max()
    return term, np.zeros(0)
