"""The kinds of change in a history. A `new` operation is an ARRIVE, then a MORE for each further link."""

from typing import Any

import numpy.typing as npt

Array = npt.NDArray[Any]

ARRIVE, MORE, INNER, REMOVE, PAIR = range(5)
CODES_OF = {"new": (ARRIVE, MORE), "inner": (INNER,), "pair": (PAIR,), "remove": (REMOVE,)}
