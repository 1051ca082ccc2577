"""A model's formulas as the arrays that the growth kernel takes."""

from collections.abc import Sequence

import numpy as np

from fetaflow.engine import choosing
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


def mixtures(model: Model, since: str | None, operations: Sequence[str], number: dict[Term, int]) -> Mixtures:
    """The formulas that hold from a time. Terms that `number` does not list yet are added to it."""
    first: list[int] = []
    below: list[float] = []
    start, terms = [0], []
    running: list[float] = []
    for operation, position, inward in _CHOICES.values():
        first.append(len(below))
        for part in model.parts(operation) if operation in operations else ():
            if getattr(part, position) and part.since == since and part.inward in (None, inward):
                used = [(weight, term) for weight, term in part.formula if weight > 0]
                terms += [number.setdefault(term, len(number)) for _, term in used]
                running += np.cumsum([weight for weight, _ in used]).tolist()
                below.append(part.high)
                start.append(len(terms))
    return Mixtures(
        np.array(first), np.array(below, float), np.array(start), np.array(terms, int), np.array(running)
    )
