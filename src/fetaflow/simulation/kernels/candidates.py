"""Whether a node may be drawn, in a network under simulation."""

from fetaflow.compiled.acts import Choice, fresh_links, is_candidate
from fetaflow.compiled.decorators import called, inlined, wide
from fetaflow.compiled.events import NOBODY
from fetaflow.compiled.graph import enter_links, linked
from fetaflow.compiled.weights import degree_towards

from .network import INNER, NEW, REMOVE, Network

# A hub with more neighbours tries rejection sampling, before it weighs them all.
MOST_LISTED = 16_384
# The places in a row of `Network.unlinked`.
_OWNER, _NODES_SEEN, LENGTH, LIST = range(4)


@inlined
def links_to(network: Network, chooser: int, node: int, mirrored: bool) -> bool:
    now, graph = network.now[0], network.graph
    # Without lists, links enter the hash table in batches, when one is looked up, to hide cache misses.
    if not len(graph.pool) and now.hashed < now.row:
        enter_links(graph, network.source, network.target, now.hashed, now.row)
        now.hashed = now.row
    return linked(graph, node, chooser) if mirrored else linked(graph, chooser, node)


@inlined
def is_neighbour(network: Network, choice: Choice, node: int) -> bool:
    now = network.now[0]
    if network.is_plain and now.operation == NEW:  # its neighbours have gained a link since it came
        if network.nodes.last_link[node] < now.newcomers_row:
            return False
        if not len(network.graph.keys):  # it is kept only where direction or inner links need it
            return True
    return links_to(network, choice.chooser, node, choice.mirrored)


@inlined
def _neighbours(network: Network, node: int, mirrored: bool) -> int:
    """How many of them are admitted."""
    fresh = fresh_links(network.acts, network.fresh_links, node, mirrored)
    return degree_towards(network.nodes, node, mirrored) - fresh


@inlined
def _strangers(network: Network, node: int, mirrored: bool) -> int:
    """How many nodes an admitted one could still link to."""
    others = network.admitted[int(not mirrored)] if len(network.acts.rules.mode) else network.admitted[0] - 1
    return others - _neighbours(network, node, mirrored)


@inlined
def allowed(network: Network, choice: Choice, node: int) -> bool:
    """It is in the choice set; and, if it is to lead an act, it can make all that act's links."""
    among, now = choice.among, network.now[0]
    if now.room:
        removes = now.operation == REMOVE
        way = choice.mirrored and not removes
        room = _neighbours(network, node, way) if removes else _strangers(network, node, way)
        if room < now.room:
            return False
    is_isolated = among.isolated != 0 and network.nodes.out_degree[node] == 0
    is_linked = among.neighbours != 0 and node != choice.chooser and is_neighbour(network, choice, node)
    if not is_candidate(network.acts, choice, node, is_isolated, is_linked):
        return False
    return not now.act_stop or not _is_linked_to_fresh_end(network, choice, node)


@called
def _is_linked_to_fresh_end(network: Network, choice: Choice, node: int) -> bool:
    """Whether one of the links that the act makes to fresh nodes would be there already."""
    acts, first = network.acts.now[0], choice.row
    leads_as_target = network.target[first] == network.target[first + 1]  # the act has several rows
    for row in range(first, network.now[0].act_stop):
        end = wide((network.source if leads_as_target else network.target)[row])
        if acts.admitted <= end < acts.arrived and links_to(network, node, end, leads_as_target):
            return True
    return False


@inlined
def nearly_full(network: Network, choice: Choice, most: int) -> bool:
    """Whether so few nodes are left to an inner link's chooser that listing them beats rejection sampling."""
    if network.now[0].operation != INNER or not choice.among.neighbours or choice.chooser == NOBODY:
        return False
    left = _strangers(network, choice.chooser, choice.mirrored)
    return left <= most and left * left <= network.acts.now[0].arrived


@called
def list_unlinked(network: Network, choice: Choice) -> int:
    """Update the list of nodes that the chooser has no link to, and return its row in `unlinked`."""
    chooser, place = choice.chooser, choice.chooser % len(network.unlinked)
    row, left = network.unlinked[place], _strangers(network, chooser, choice.mirrored)
    # The kept list is too short if a removal has freed a node that it had dropped.
    if row[_OWNER] != chooser or _update_unlinked(network, choice, place) != left:
        row[_OWNER], row[_NODES_SEEN], row[LENGTH] = chooser, 0, 0
        _update_unlinked(network, choice, place)
    return place


@called
def _update_unlinked(network: Network, choice: Choice, place: int) -> int:
    """Of the list and the nodes admitted since, keep those still unlinked, and count them."""
    row, nodes, count = network.unlinked[place], network.acts.now[0].admitted, 0
    seen, length = wide(row[_NODES_SEEN]), wide(row[LENGTH])
    for index in range(length + nodes - seen):
        node = wide(row[LIST + index] if index < length else seen + index - length)
        if allowed(network, choice, node):
            row[LIST + count] = node
            count += 1
    row[_NODES_SEEN], row[LENGTH] = nodes, count
    return count
