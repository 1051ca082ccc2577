"""A term's weight for a node: the one law that scoring, growth and evolution share."""

from typing import NamedTuple

import numpy as np

from .arrays import Array
from .decorators import inlined, wide
from .term_tables import Terms

# Under exponential decay all weights shrink alike, which cancels in a probability. So a weight is stored
# relative to a fixed moment, and changes only when its node does. To keep such weights from overflowing, that
# moment moves on after each epoch of so many halvings, and they are scaled by a power of two, which is exact.
HALVINGS_PER_EPOCH = 256
_EPOCH_SCALES = np.exp2(-HALVINGS_PER_EPOCH * np.arange(6.0))  # the last is 0


class Nodes(NamedTuple):
    """All that a weight can depend on."""

    degree: Array
    in_degree: Array  # 0 unless the network is directed
    out_degree: Array  # the degree itself, unless the network is directed
    triangles: Array
    last_link: Array  # the row that last added a link to the node, or -1
    birth: Array  # the tick at which it arrived
    activity: Array  # by term: the decayed count of its links, as of its last one


def blank_nodes(count: int, directed: bool, terms: int = 0) -> Nodes:
    nodes = Nodes._make([*np.zeros((6, count), np.int32), np.zeros((terms, count))])
    nodes.last_link[:] = -1
    return nodes if directed else nodes._replace(out_degree=nodes.degree)


@inlined
def degree_towards(nodes: Nodes, node: int, mirrored: bool) -> int:
    """How many nodes it links to; or, in a directed network that is `mirrored`, how many link to it."""
    return (nodes.in_degree if mirrored else nodes.out_degree)[node]


@inlined
def change_degree(nodes: Nodes, node: int, is_target: bool, sign: int, directed: bool) -> None:
    nodes.degree[node] += sign
    if directed:
        (nodes.in_degree if is_target else nodes.out_degree)[node] += sign


@inlined
def note_link(terms: Terms, term: int, nodes: Nodes, node: int, row: int) -> None:
    """Call it for an added link, before `last_link` is moved."""
    settings = terms.settings[term]
    if settings.activity_power:
        since = _recency_clock(terms, term, row) - _recency_clock(terms, term, max(nodes.last_link[node], 0))
        faded = np.exp2(-since * settings.recency_rate / settings.activity_power)
        nodes.activity[term, node] = 1 + faded * nodes.activity[term, node]


@inlined
def _recency_clock(terms: Terms, term: int, row: int) -> float:
    return terms.row_time[0, row] if terms.settings[term].recency_in_time else float(row)


@inlined
def halvings(terms: Terms, term: int, row: int, tick: int) -> float:
    settings = terms.settings[term]
    age_clock = terms.tick_time[0, tick] if settings.age_in_time else float(tick)
    return settings.recency_rate * _recency_clock(terms, term, row) + settings.age_rate * age_clock


@inlined
def goes_by_time(terms: Terms, term: int) -> bool:
    """Its epoch moves on only after a row's choices: a long pause would take every weight to 0."""
    return terms.settings[term].recency_in_time or terms.settings[term].age_in_time


@inlined
def epoch_at(terms: Terms, term: int, row: int, tick: int) -> int:
    return int(halvings(terms, term, row, tick) / HALVINGS_PER_EPOCH)


@inlined
def epoch_scale(epochs: int) -> float:
    return _EPOCH_SCALES[min(epochs, len(_EPOCH_SCALES) - 1)]


@inlined
def tabulated_weight(terms: Terms, term: int, nodes: Nodes, node: int) -> float:
    """The weight before any decay."""
    settings = terms.settings[term]
    weight = terms.by_degree[term, nodes.degree[node]]
    if settings.uses_direction:
        weight *= terms.by_in_degree[term, nodes.in_degree[node]]
        weight *= terms.by_out_degree[term, nodes.out_degree[node]]
    if settings.uses_triangles:
        weight *= terms.by_triangles[term, nodes.triangles[node]]
    if settings.uses_nodes:
        weight *= terms.by_node[term, node]
    return weight


@inlined
def log2_decay(terms: Terms, term: int, nodes: Nodes, node: int, epoch: int) -> float:
    """Of the exponential decay, in the epoch's units."""
    if nodes.last_link[node] < 0 and terms.settings[term].recency_rate:
        return -np.inf
    birth = wide(nodes.birth[node]) if terms.settings[term].age_rate else 0  # spares a wait for memory
    stamp = halvings(terms, term, wide(nodes.last_link[node]), birth)
    if terms.settings[term].activity_power:
        stamp += terms.settings[term].activity_power * np.log2(nodes.activity[term, node])
    return stamp - epoch * HALVINGS_PER_EPOCH


@inlined
def stored_weight(terms: Terms, term: int, nodes: Nodes, node: int, epoch: int) -> float:
    """The weight in the epoch's units, before linear decay."""
    settings, weight = terms.settings[term], tabulated_weight(terms, term, nodes, node)
    if settings.recency_rate or settings.age_rate:
        weight *= np.exp2(log2_decay(terms, term, nodes, node, epoch))
    return weight


@inlined
def present_scale(terms: Terms, term: int, row: int, tick: int) -> float:
    """The factor from a stored weight to the present one. Only `inverse` needs it: elsewhere it cancels."""
    return np.exp2(epoch_at(terms, term, row, tick) * HALVINGS_PER_EPOCH - halvings(terms, term, row, tick))


@inlined
def inverse_ceiling(terms: Terms, term: int, largest_degree: int, arrived: int) -> float:
    """The largest degree plus beta, unless the attraction of a node that has arrived could exceed it."""
    numbers = terms.numbers[term]
    by_node = numbers[1 + arrived] if terms.settings[term].uses_nodes else 1.0
    return max(largest_degree, terms.ceiling[term, largest_degree] * by_node) + numbers[0]


@inlined
def linear_decay(terms: Terms, term: int, age: int) -> float:
    settings = terms.settings[term]
    return max(settings.floor, 1.0 - settings.slope * age)
