"""When choices are worth a recording (kernels/recording.py)."""

import numpy as np

from fetaflow.compiled.acts import may_repeat
from fetaflow.compiled.events import STARTS_ACT

from .choices import Choices
from .kernels.recording import Recording, record_choices

_FEWEST_ROWS = 5_000
# A recording's size is counted in nodes left out. A choice's own record takes as much memory as ten.
_SIZE_OF_A_CHOICE = 10
_SIZE_A_ROW = 60  # with more, a replay is as quick
_LARGEST = 100_000_000


def recording_of(choices: Choices, operation: str) -> Recording | None:
    """It is made once, and only for a long history whose choice sets leave few nodes out."""
    if operation not in choices.recordings:
        choices.recordings[operation] = _recorded(choices, operation)
    return choices.recordings[operation]


def _recorded(choices: Choices, operation: str) -> Recording | None:
    history, sets = choices.history, choices.sets[operation]
    if len(history) < _FEWEST_ROWS or history.removals or choices.population.has_turnover:
        return None
    slots, left_out = sets.size.size, _most_left_out(choices, operation)
    if left_out + _SIZE_OF_A_CHOICE * slots > min(_SIZE_A_ROW * len(history), _LARGEST):
        return None
    births = np.pad(history.births, (history.founders, 0))
    assert len(births) == history.nodes
    return record_choices(choices.changes, sets.plan.scored, choices.incidence, births, slots, left_out)


def _most_left_out(choices: Choices, operation: str) -> int:
    """A choice set lacks its chooser, and either its neighbours or those picked earlier in its act."""
    sets, changes = choices.sets[operation], choices.changes
    if not may_repeat(changes.rules, operation == "new"):
        return sets.size.size + int(sets.chooser_degree.sum(dtype=np.int64))
    starts = np.flatnonzero(changes.role & STARTS_ACT)
    earlier = sets.rows - starts[np.searchsorted(starts, sets.rows, side="right") - 1]
    return len(sets.size) * int((earlier + 2).sum())
