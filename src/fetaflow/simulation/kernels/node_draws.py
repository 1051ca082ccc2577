"""Drawing a node by one term, within a choice set.

This is rejection sampling: draw from the whole network, and reject a node that is not in the choice set. If
that keeps happening, each rejected node is left out for the rest of the draw. The law is the same, and a
draw costs only as many tries as its chooser has heavy neighbours. If those are many, hub_trees.py takes over.
"""

from numpy.random import Generator

from fetaflow.compiled.acts import Choice, chooser_at, chooser_count
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.choice_sets import EVERYONE
from fetaflow.compiled.decorators import called, inlined, wide
from fetaflow.compiled.events import NOBODY
from fetaflow.compiled.graph import neighbours
from fetaflow.compiled.sum_tree import draw_leaf, pick, set_leaf
from fetaflow.compiled.term_tables import Sampler
from fetaflow.compiled.weights import epoch_at, inverse_ceiling, present_scale

from .bands import member, sum_masses
from .candidates import LENGTH, LIST, MOST_LISTED, allowed, list_unlinked, nearly_full
from .hub_trees import draw_stranger, tree_pays
from .network import Network, fetch_node, is_under_bound, present_weight, refresh
from .pair_draws import draw_by_pair

RANDOM_TERM = 0
_PLAIN_TRIES = 6
_MEMBERS_A_TRY = 8
_FEW_STRANGERS = 32  # with more, a hub's own tree is quicker than a list of them
_OF_THE_NODE = (Sampler.DEGREE_BANDS, Sampler.SUM_TREE, Sampler.UNIFORM_REJECTION)


@inlined
def draw_node(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    """`NOBODY` if the term's total over the choice set is zero."""
    is_banded = network.sampler[term] == Sampler.DEGREE_BANDS
    if is_banded and choice.among.everyone and not network.terms.settings[term].uses_groups:
        node = _try_bands(network, term, choice, rng)
        if node != NOBODY:
            return node
    return _draw_otherwise(network, term, choice, rng)


@called
def _draw_otherwise(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    if network.sampler[term] not in _OF_THE_NODE:
        return draw_by_pair(network, term, choice, rng)
    if not choice.among.everyone:
        return _draw_neighbour(network, term, choice, rng)
    settings = network.terms.settings[term]
    if nearly_full(
        network, choice, len(network.rejected) if settings.inverse or settings.uses_groups else _FEW_STRANGERS
    ):
        row = network.unlinked[list_unlinked(network, choice)]
        return _draw_listed(network, term, choice, row[LIST : LIST + row[LENGTH]], rng)
    chooser = choice.chooser
    if settings.uses_groups and chooser_count(network.acts) > 1:
        return _draw_alike_to_any(network, term, choice, rng)
    # A group's members are listed a few at each try, so that a small group is soon drawn from directly.
    by_group, listed, last = chooser != NOBODY and settings.uses_groups, 0, chooser
    node = _draw_from_all(network, term, choice, rng)
    while by_group and node != NOBODY and not _alike(network, term, choice, node):
        for _ in range(_MEMBERS_A_TRY):
            last = wide(network.terms.next_in_group[term, last])
            if last == chooser:
                return _draw_listed(network, term, choice, network.spare_members[:listed], rng)
            network.spare_members[listed] = last
            listed += last < network.acts.now[0].arrived
        node = _draw_from_all(network, term, choice, rng)
    return node


@called
def _draw_neighbour(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    """A large hub's neighbours hold enough of the weight to be met by drawing from all nodes."""
    around = neighbours(network.graph, choice.chooser)
    anyone = Choice(choice.row, choice.slot, wide(NOBODY), choice.chosen, EVERYONE, choice.mode, False)
    if (
        len(around) > MOST_LISTED
        and term != RANDOM_TERM
        and network.sampler[term] != Sampler.UNIFORM_REJECTION
    ):
        for _ in range(len(around) // 128):
            node = _draw_from_all(network, term, anyone, rng)
            if node == NOBODY:
                break
            if _alike(network, term, choice, node) and allowed(network, choice, node):
                return node
    return _draw_listed(network, term, choice, around, rng)


@inlined
def _alike(network: Network, term: int, choice: Choice, node: int) -> int:
    """How many of the choosers are of the node's group. Without groups, or without a chooser, it is 1."""
    if not network.terms.settings[term].uses_groups or choice.chooser == NOBODY:
        return 1
    group, count = network.terms.group[term], 0
    for place in range(chooser_count(network.acts)):
        count += int(group[chooser_at(network.acts, choice, place)] == group[node])
    return count


@called
def _draw_alike_to_any(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    """For a team: accept a node by the share of the members that it is like; if that is slow, weigh all."""
    admitted = network.acts.now[0].admitted
    for _ in range(admitted // _MEMBERS_A_TRY):
        node = _draw_from_all(network, term, choice, rng)
        if node == NOBODY or rng.random() * chooser_count(network.acts) < _alike(network, term, choice, node):
            return node
    return _draw_listed(network, term, choice, network.bands.order[:admitted], rng)


@called
def _draw_from_all(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    if network.sampler[term] == Sampler.SUM_TREE:
        return _draw_from_tree(network, network.trees.of_term[term], choice, rng)
    if network.sampler[term] == Sampler.UNIFORM_REJECTION:
        return _draw_inverse(network, term, choice, rng)
    if network.terms.settings[term].uses_groups:  # any other term has had its plain tries
        node = _try_bands(network, term, choice, rng)
        if node != NOBODY:
            return node
    return _draw_bands_exactly(network, term, choice, rng)


@inlined
def _accepts(network: Network, term: int, band: int, node: int, rng: Generator) -> bool:
    weight, top = network.by_banded[term, network.banded[node]], network.tops[term, band]
    return weight == top or rng.random() * top < weight


@inlined
def _try_bands(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    masses = network.spare_numbers[: network.tops.shape[1]]
    sum_masses(network.bands, network.tops[term], masses[:0], masses)
    if masses[-1] > 0:
        for _ in range(_PLAIN_TRIES):
            band = pick(masses, rng.random())
            node = member(network.bands, band, rng.random())
            fetch_node(network, choice.chooser, node)
            if _accepts(network, term, band, node, rng) and allowed(network, choice, node):
                return node
    return NOBODY


@called
def _draw_bands_exactly(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    count, chosen, rejected = network.tops.shape[1], NOBODY, 0
    by_own_tree = tree_pays(network, term, choice, wide(_PLAIN_TRIES))
    masses, left_out = network.spare_numbers[:count], network.spare_numbers[count : 2 * count]
    for band in range(count):
        left_out[band] = 0
    sum_masses(network.bands, network.tops[term], left_out, masses)
    while chosen == NOBODY and masses[-1] > 0 and not by_own_tree:
        band = pick(masses, rng.random())
        node = member(network.bands, band, rng.random())
        while network.rejected[node]:
            node = member(network.bands, band, rng.random())
        if not allowed(network, choice, node):
            network.rejected[node], network.spare_nodes[rejected] = True, node
            left_out[band] += 1
            rejected += 1
            by_own_tree = tree_pays(network, term, choice, wide(1))
            sum_masses(network.bands, network.tops[term], left_out, masses)
        elif _accepts(network, term, band, node, rng):
            chosen = node
    for other in network.spare_nodes[:rejected]:
        network.rejected[other] = False
    return draw_stranger(network, term, choice, rng) if by_own_tree else chosen


@called
def _draw_from_tree(network: Network, tree: int, choice: Choice, rng: Generator) -> int:
    trees = network.trees
    sums, term, chosen, tries, left_out = trees.sums[tree], trees.term[tree], NOBODY, 0, 0
    by_own_tree = False
    while chosen == NOBODY and sums[-1] > 0 and not by_own_tree:
        node = draw_leaf(sums, trees.levels, rng.random())
        if node == NOBODY:
            continue
        fetch_node(network, choice.chooser, node)
        if not allowed(network, choice, node):
            tries += 1
            by_own_tree = tries > _PLAIN_TRIES // 2 and tree_pays(network, term, choice, wide(1))
            if tries > _PLAIN_TRIES:
                network.spare_nodes[left_out] = node
                set_leaf(sums, trees.levels, node, 0.0)
                left_out += 1
        elif is_under_bound(network, term, node, rng):
            chosen = node
    for other in network.spare_nodes[:left_out]:
        refresh(network, tree, wide(other))
    return draw_stranger(network, term, choice, rng) if by_own_tree else chosen


@inlined
def _inverse_line(network: Network, term: int) -> tuple[float, float]:
    """What an `inverse` term makes of a stored weight: an offset and a factor."""
    now = network.now[0]
    largest = network.nodes.degree[network.ranks.order[0]]
    return inverse_ceiling(network.terms, term, largest, network.acts.now[0].arrived), -present_scale(
        network.terms, term, now.row, now.tick
    )


@called
def _draw_listed(network: Network, term: int, choice: Choice, nodes: Array, rng: Generator) -> int:
    """Weigh every one of `nodes`, which include the whole choice set."""
    now, settings = network.now[0], network.terms.settings[term]
    all_allowed = not (
        choice.among.everyone or network.graph.directed or network.acts.rules.waits
    )  # they are the chooser's list of neighbours
    if all_allowed and term == RANDOM_TERM:
        return nodes[int(rng.random() * len(nodes))]
    has_tree = network.sampler[term] == Sampler.SUM_TREE
    epoch = (
        network.trees.epoch[network.trees.of_term[term]]
        if has_tree
        else epoch_at(network.terms, term, now.row, now.tick)
    )
    offset, scale = _inverse_line(network, term) if settings.inverse else (0.0, 1.0)
    running, total = network.spare_numbers[: len(nodes)], 0.0
    for place in range(len(nodes)):
        node = wide(nodes[place])
        is_allowed = all_allowed or allowed(network, choice, node)
        times = _alike(network, term, choice, node) if is_allowed else 0
        if times:
            total += times * (offset + scale * present_weight(network, term, node, epoch))
        running[place] = total
    return nodes[pick(running, rng.random())] if total > 0 else NOBODY


@called
def _draw_inverse(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    """Uniform draws, each accepted by its share of the ceiling; if that takes long, one from a full list."""
    now, admitted = network.now[0], network.acts.now[0].admitted
    epoch = epoch_at(network.terms, term, now.row, now.tick)
    ceiling, scale = _inverse_line(network, term)
    for _ in range(admitted):
        node = int(rng.random() * admitted)
        weight = ceiling + scale * present_weight(network, term, node, epoch)
        if rng.random() * ceiling < weight and allowed(network, choice, node):
            return node
    return _draw_listed(network, term, choice, network.bands.order[:admitted], rng)
