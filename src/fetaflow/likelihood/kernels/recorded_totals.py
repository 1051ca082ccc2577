"""A term's weights and totals from a recording (recording.py): what node_totals.py finds, in less time."""

from typing import NamedTuple

import numpy as np

from fetaflow.compiled.acts import mode_of
from fetaflow.compiled.arrays import Array, record
from fetaflow.compiled.compensated import exact_sum
from fetaflow.compiled.decorators import inlined, kernel, wide
from fetaflow.compiled.pace import Pace
from fetaflow.compiled.packing import packed
from fetaflow.compiled.prefetching import prefetch
from fetaflow.compiled.term_tables import Terms
from fetaflow.compiled.weights import Nodes, blank_nodes, epoch_at, epoch_scale, note_link, stored_weight

from .neighbour_sums import prefetch_nodes
from .node_totals import TINY, TRUSTED
from .recording import Recording
from .replay import TOTAL, WEIGHT, Changes
from .running_sums import RECORD, add_to, current

_AHEAD = 16  # states
_WEIGHT = record([("weight", np.float64), ("epoch", np.int32), ("is_positive", np.int32)])
_NOW = record([(name, np.int64) for name in ("row", "states", "left_out")])
_UNRECORDED = ("uses_triangles", "uses_groups", "inverse", "slope", "recency_in_time", "age_in_time")


class _Playback(NamedTuple):
    recording: Recording
    changes: Changes
    terms: Terms  # with `by_node` by state
    nodes: Nodes  # only for activity
    weights: Array  # by node
    pools: Array  # by mode
    now: Array  # one _NOW
    found: Array


def recorded_totals(
    recording: Recording, changes: Changes, terms: Terms, shape: tuple[int, ...]
) -> Array | None:
    """By slot, `WEIGHT` or `TOTAL`, and column. None if it takes a replay: the term goes by more than is
    recorded, or a total cancels so far that it must be summed afresh."""
    settings, nodes = terms.settings[0], recording.nodes
    if any(settings[name] for name in _UNRECORDED):
        return None
    if settings.uses_nodes:
        terms = terms._replace(by_node=terms.by_node[0].take(recording.node)[None])
    activity = np.empty((1, len(recording.node) if settings.activity_power else 0))
    found = np.zeros((shape[0], 2, shape[1]))
    playback = packed(
        _Playback(
            recording._replace(states=recording.states._replace(activity=activity)),
            changes,
            terms,
            blank_nodes(nodes if settings.activity_power else 0, False, 1),
            np.zeros(nodes, _WEIGHT),
            np.zeros(2, RECORD),
            np.zeros(1, _NOW),
            found,
        )
    )
    is_trusted = all(_play(playback, *span) for span in Pace().spans(0, len(recording.choices)))
    return found if is_trusted else None


@kernel
def _play(playback: _Playback, first: int, stop: int) -> bool:
    now, weights, left_out = playback.now[0], playback.weights, playback.recording.left_out
    for choice in playback.recording.choices[first:stop]:
        row = wide(choice.row)
        epoch = epoch_at(playback.terms, 0, row, wide(playback.changes.tick[row]))
        if playback.terms.settings[0].activity_power:
            _note_links(playback, now.row, row)
        _reweigh(playback, now.states, choice.states, epoch)
        pool = current(playback.pools, wide(choice.mode), epoch)
        high, low = pool.high, pool.low = exact_sum(pool.high, pool.low)
        positive = wide(pool.positive)
        for place in range(wide(np.uint32(now.left_out)), choice.left_out):
            prefetch(weights, left_out[min(place + 2 * _AHEAD, len(left_out) - 1)])
            own = weights[np.uint32(left_out[place])]
            high, lost = exact_sum(high, -_in_epoch(own, epoch))
            low, positive = low + lost, positive - own.is_positive
        if positive and high + low <= TRUSTED * pool.peak + TINY:
            return False
        playback.found[choice.slot, WEIGHT, choice.column] = _in_epoch(weights[choice.chosen], epoch)
        playback.found[choice.slot, TOTAL, choice.column] = high + low if positive else 0.0
        now.row, now.states, now.left_out = row, choice.states, choice.left_out
    return True


@inlined
def _in_epoch(own: np.record, epoch: int) -> float:
    return own.weight * epoch_scale(epoch - own.epoch) if epoch else own.weight


@inlined
def _note_links(playback: _Playback, first: int, stop: int) -> None:
    changes, nodes = playback.changes, playback.nodes
    for row in range(first, stop):
        prefetch_nodes(nodes.last_link, changes, row)
        prefetch_nodes(nodes.activity[0], changes, row)
        for end in (wide(np.uint32(changes.source[row])), wide(np.uint32(changes.target[row]))):
            note_link(playback.terms, 0, nodes, end, row)
            nodes.last_link[end] = row


@inlined
def _reweigh(playback: _Playback, first: int, stop: int, epoch: int) -> None:
    of_state, states = playback.recording.node, playback.recording.states
    for state in range(wide(np.uint32(first)), stop):
        prefetch(playback.weights, of_state[min(state + _AHEAD, len(of_state) - 1)])
        node = wide(np.uint32(of_state[state]))
        if playback.terms.settings[0].activity_power:
            states.activity[0, state] = playback.nodes.activity[0, node]
        own, weight = playback.weights[node], stored_weight(playback.terms, 0, states, state, epoch)
        pool = current(playback.pools, mode_of(playback.changes.rules, node), epoch)
        add_to(pool, exact_sum(weight, -_in_epoch(own, epoch)), (weight > 0) - own.is_positive)
        own.weight, own.epoch, own.is_positive = weight, epoch, weight > 0
