"""What any term of the node needs of a replay, written down once. recorded_totals.py then scores each term.

A search scores hundreds of terms on the same choices, and most of a replay's work is the same for
all of them: following the acts, counting degrees, and finding whom each choice set leaves out.
"""

from typing import NamedTuple

import numpy as np

from fetaflow.compiled.acts import Acts, Choice, is_fresh
from fetaflow.compiled.arrays import Array, record
from fetaflow.compiled.decorators import called, inlined, wide
from fetaflow.compiled.events import Event
from fetaflow.compiled.incidence import Incidence
from fetaflow.compiled.weights import Nodes, blank_nodes, change_degree

from .replay import Change, Changes, replay

# `row` is that before which it was made. `states` and `left_out` are those lists' lengths once it has been.
CHOICE = record(
    [
        *((name, np.int32) for name in ("row", "column", "slot", "mode", "chosen")),
        *((name, np.int64) for name in ("states", "left_out")),
    ]
)
_COUNTS = record([(name, np.int64) for name in ("row", "column", "choices", "states", "left_out", "changed")])


class Recording(NamedTuple):
    """Before each choice, the new *state* of each node that has changed since the choice before."""

    choices: Array
    node: Array  # by state
    states: Nodes  # by state, in the place of nodes
    left_out: Array  # nodes, choice after choice
    nodes: int


class _Recorder(NamedTuple):
    found: Recording
    nodes: Nodes
    links: Incidence
    events: Array
    changed: Array  # the nodes that have no state for what they now are
    is_changed: Array
    counts: Array  # one _COUNTS

    def prepare(self, changes: Changes, change: Change) -> None:
        if change.acts.rules.waits:
            for node in range(change.acts.now[0].admitted_before, change.acts.now[0].admitted):
                _note_change(self, wide(node))

    def choose(self, change: Change, choice: Choice, column: int) -> None:
        acts, counts = change.acts, self.counts[0]
        _write_states(self, acts)
        if choice.among.chooser:
            _leave_out(self, choice.chooser)
        if choice.among.picked:
            for node in acts.picked[: acts.now[0].picked]:
                _leave_out(self, wide(node))
        if choice.among.neighbours:
            _leave_out_neighbours(self, change, choice)
        counts.column += counts.row != choice.row
        own, counts.row = self.found.choices[counts.choices], choice.row
        own.row, own.column, own.slot = change.row, counts.column - 1, choice.slot
        own.mode, own.chosen = choice.mode, choice.chosen
        own.states, own.left_out = counts.states, counts.left_out
        counts.choices += 1

    def apply(self, change: Change) -> None:
        for end in (change.source, change.target):
            change_degree(self.nodes, end, end == change.target, change.sign, change.directed)
            self.nodes.last_link[end] = change.row
            _note_change(self, end)


def record_choices(
    changes: Changes, scored: Array, links: Incidence, births: Array, choices: int, left_out: int
) -> Recording:
    """Of a history without removals or turnover. `choices` and `left_out` are bounds on their counts."""
    nodes, directed = len(births), changes.rules.directed
    room = 2 * len(scored) + nodes
    node, degree, last_link = np.empty((3, room), np.int32)
    in_degree, out_degree = np.empty((2, room if directed else 0), np.int32)
    unused = np.zeros(0, np.int32)
    states = Nodes(degree, in_degree, out_degree, unused, last_link, unused, np.zeros((1, 0)))
    found = Recording(np.zeros(choices, CHOICE), node, states, np.empty(left_out, np.int32), nodes)
    counts, changed, is_changed = np.zeros(1, _COUNTS), np.empty(nodes, np.int32), np.zeros(nodes, np.bool_)
    counts[0].row = -1
    recorder = _Recorder(
        found, blank_nodes(nodes, directed), links, changes.event, changed, is_changed, counts
    )
    replay(changes, scored, recorder, nodes)
    node = node[: counts[0].states]
    states = states._replace(birth=births.astype(np.int32)[node])
    return Recording(
        found.choices[: counts[0].choices], node, states, found.left_out[: counts[0].left_out], nodes
    )


@inlined
def _note_change(recorder: _Recorder, node: int) -> None:
    if not recorder.is_changed[node]:
        recorder.changed[recorder.counts[0].changed], recorder.is_changed[node] = node, True
        recorder.counts[0].changed += 1


@called
def _write_states(recorder: _Recorder, acts: Acts) -> None:
    """A fresh node gets none, and so no weight, until it is admitted."""
    counts, nodes, states = recorder.counts[0], recorder.nodes, recorder.found.states
    for node in recorder.changed[: counts.changed]:
        recorder.is_changed[node] = False
        if not is_fresh(acts, wide(node)):
            state = counts.states
            recorder.found.node[state] = node
            states.degree[state], states.last_link[state] = nodes.degree[node], nodes.last_link[node]
            if acts.rules.directed:
                states.in_degree[state], states.out_degree[state] = (
                    nodes.in_degree[node],
                    nodes.out_degree[node],
                )
            counts.states += 1
    counts.changed = 0


@inlined
def _leave_out(recorder: _Recorder, node: int) -> None:
    recorder.found.left_out[recorder.counts[0].left_out] = node
    recorder.counts[0].left_out += 1


@called
def _leave_out_neighbours(recorder: _Recorder, change: Change, choice: Choice) -> None:
    links, chooser = recorder.links, choice.chooser
    for row in links.links[links.start[chooser] : links.start[chooser + 1]]:
        if row >= change.row:
            break
        points_there = not change.directed or (links.target[row] == chooser) == choice.mirrored
        if points_there and recorder.events[row] != Event.REPEAT:
            _leave_out(recorder, wide(links.source[row] ^ links.target[row] ^ chooser))
