"""Every node's probability under a mixture of terms, from the state that effects keep."""

import numpy as np

from fetaflow.compiled.acts import Acts, Choice, begin_row
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.decorators import kernel, wide
from fetaflow.compiled.events import ADMITS, STARTS_ACT
from fetaflow.compiled.vectors import exp2
from fetaflow.models.kernels.effect_state import Effects, admit, set_clocks
from fetaflow.models.kernels.effect_weights import release, weigh


@kernel
def wait_until(state: Effects, acts: Acts, row: int, tick: int, time_row: int) -> None:
    """With the links before `row`, go on to the time of `time_row`."""
    begin_row(acts, wide(ADMITS | STARTS_ACT), time_row)
    set_clocks(state, row, tick, time_row)
    admit(state, acts)


@kernel
def add_chances(
    state: Effects, acts: Acts, choice: Choice, terms: Array, weights: Array, first: int, chances: Array
) -> float:
    """Add each term's probabilities times its weight, for the nodes from `first` on.

    It returns the weight of the terms whose total is zero. Of two modes, the caller must mask the other.
    """
    scratch, unused = state.scratch, 0.0
    places = scratch.place[first : first + len(chances)]
    for entry in range(len(terms)):
        weighed = weigh(state, terms[entry], acts, choice, False)
        if weighed.total > 0:
            share, logs = weights[entry] / weighed.total, state.steady.entries[terms[entry], first:, 0]
            # Gathered first, so that the second loop takes vector instructions.
            unlisted = scratch.amounts[: len(chances) if weighed.scale else 0]
            for node in range(len(unlisted)):
                unlisted[node] = min(logs[node] - weighed.unit, 1.0) if places[node] == 0 else -np.inf
            for node in range(len(unlisted)):
                chances[node] += share * exp2(unlisted[node])
            for place in range(weighed.listed):
                if np.uint32(scratch.listed[place] - first) < len(chances):
                    chances[scratch.listed[place] - first] += share * scratch.weights[place]
        else:
            unused += weights[entry]
        release(state, weighed)
    return unused
