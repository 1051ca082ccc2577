"""Drawing for a hub that is linked to nearly all the weight, so that rejection sampling would take long.

Such a hub gets a sum tree of its own for the term, with its neighbours masked as they are met. A leaf is an
upper bound on the weight in a block of nodes, so only a weight that rises needs a change to the tree. The
hub catches up with those from `Network.changed`, once it has lost as much time to rejections as that takes.
"""

import numpy as np
from numpy.random import Generator

from fetaflow.compiled.acts import Choice, mode_of
from fetaflow.compiled.arrays import record
from fetaflow.compiled.decorators import called, inlined, wide
from fetaflow.compiled.events import NOBODY
from fetaflow.compiled.prefetching import prefetch
from fetaflow.compiled.sum_tree import draw_leaf, scale_tree, set_leaf, tree_levels
from fetaflow.compiled.term_tables import Sampler
from fetaflow.compiled.weights import epoch_scale

from .candidates import allowed, is_neighbour
from .network import HubTrees, Network, is_under_bound

_BLOCK = 8  # nodes, whose weights share a cache line
_LEAST_TRIES = 4096  # that a hub loses before it gets a tree
_CHANGES_A_TRY = 4  # catching up with so many takes about as long as a rejection
_AHEAD = 12  # changes
_HUB = record([("tries", np.int32), ("tree", np.int32)])
# Whose tree it is, and the counts with which it last caught up.
_OWNER = record([(name, np.int64) for name in ("node", "kind", "changed", "admitted", "epoch")])


def blank_hub_trees(nodes: int, terms: int, trees: int) -> HubTrees:
    """Only the pages that are written take memory."""
    levels, owners = tree_levels(-(-nodes // _BLOCK)), np.zeros(trees, _OWNER)
    owners["node"] = NOBODY
    sums, masks = np.zeros((trees, levels[-1] + 1)), np.zeros((trees, nodes), np.bool_)
    return HubTrees(np.zeros((2 * terms, nodes), _HUB), owners, levels, sums, masks)


@inlined
def _kind(term: int, choice: Choice) -> int:
    return 2 * term + choice.mirrored


@inlined
def _own_tree(network: Network, term: int, choice: Choice) -> int:
    """NOBODY if the chooser has none, or the changes since it caught up are no longer listed."""
    tree = wide(network.hub_trees.hubs[_kind(term, choice), choice.chooser].tree)
    owner = network.hub_trees.owners[tree]
    is_own = owner.node == choice.chooser and owner.kind == _kind(term, choice)
    return tree if is_own and network.now[0].changed - owner.changed <= len(network.changed) else NOBODY


@called
def tree_pays(network: Network, term: int, choice: Choice, tries: int) -> bool:
    """Count more tries that a chooser lost, and say whether it should now draw from a tree of its own."""
    if not choice.among.neighbours or choice.chooser == NOBODY or not len(network.hub_trees.owners):
        return False
    hub, tree = network.hub_trees.hubs[_kind(term, choice), choice.chooser], _own_tree(network, term, choice)
    hub.tries += tries
    if tree == NOBODY:
        return hub.tries >= _LEAST_TRIES + network.acts.now[0].admitted // _CHANGES_A_TRY
    return hub.tries * _CHANGES_A_TRY >= network.now[0].changed - network.hub_trees.owners[tree].changed


@called
def draw_stranger(network: Network, term: int, choice: Choice, rng: Generator) -> int:
    trees, tree = network.hub_trees, _catch_up(network, term, choice)
    sums, masks, chosen, left_out = trees.sums[tree], trees.masks[tree], wide(NOBODY), wide(0)
    while chosen == NOBODY and sums[-1] > 0:
        block = draw_leaf(sums, trees.levels, rng.random())
        if block == NOBODY:
            continue
        node, _ = _walk_block(network, term, tree, block, rng.random() * sums[block])
        if node != NOBODY and not allowed(network, choice, node):
            masks[node] = True
            if not _stays_out(network, choice, node):
                network.spare_nodes[left_out] = node
                left_out += 1
        elif node != NOBODY and is_under_bound(network, term, node, rng):
            chosen = node
        if chosen == NOBODY:
            _, total = _walk_block(network, term, tree, block, np.inf)
            set_leaf(sums, trees.levels, block, total)
    for other in network.spare_nodes[:left_out]:
        _unmask(network, term, tree, wide(other))
    return chosen


@inlined
def _stays_out(network: Network, choice: Choice, node: int) -> bool:
    """Whether only a removal could bring the node into one of this hub's choice sets."""
    is_wrong = node == choice.chooser or mode_of(network.acts.rules, node) != choice.mode
    return is_wrong or is_neighbour(network, choice, node)


@called
def _walk_block(network: Network, term: int, tree: int, block: int, goal: float) -> tuple[int, float]:
    """The first node at which the unmasked weights' sum passes the goal, or NOBODY; and that sum."""
    masks, total = network.hub_trees.masks[tree], 0.0
    for node in range(block * _BLOCK, min((block + 1) * _BLOCK, network.acts.now[0].admitted)):
        if network.sampler[term] == Sampler.SUM_TREE:
            weight = network.trees.sums[network.trees.of_term[term], node]
        else:
            weight = network.by_banded[term, network.banded[node]]
        total += weight * (not masks[node])
        if total > goal:
            return node, total
    return wide(NOBODY), total


@called
def _unmask(network: Network, term: int, tree: int, node: int) -> None:
    """Let the node be drawn, and raise its block's bound if need be."""
    trees, block = network.hub_trees, node // _BLOCK
    trees.masks[tree, node] = False
    _, total = _walk_block(network, term, tree, block, np.inf)
    if total > trees.sums[tree, block]:
        set_leaf(trees.sums[tree], trees.levels, block, total)


@called
def _catch_up(network: Network, term: int, choice: Choice) -> int:
    """Bring the chooser's tree up to date, and return it."""
    trees, now, admitted = network.hub_trees, network.now[0], network.acts.now[0].admitted
    tree = _own_tree(network, term, choice)
    if tree == NOBODY:
        tree = _take_tree(network, term, choice)
    hub, owner = trees.hubs[_kind(term, choice), choice.chooser], trees.owners[tree]
    has_leaves = network.sampler[term] == Sampler.SUM_TREE
    epoch = network.trees.epoch[network.trees.of_term[term]] if has_leaves else 0
    if owner.admitted and epoch != owner.epoch:
        scale_tree(trees.sums[tree], trees.levels, epoch_scale(epoch - owner.epoch))
    for place in range(owner.changed, now.changed):
        later = network.changed[place + _AHEAD & len(network.changed) - 1]
        prefetch(trees.masks[tree], later)
        prefetch(trees.sums[tree], later // _BLOCK)
        if has_leaves:
            prefetch(network.trees.sums[network.trees.of_term[term]], later)
        entry = wide(network.changed[place & len(network.changed) - 1])
        node = ~entry if entry < 0 else entry
        if node < owner.admitted and (entry < 0 or not trees.masks[tree, node]):
            _unmask(network, term, tree, node)
    node = owner.admitted
    while node < admitted:  # once for each block
        _unmask(network, term, tree, node)
        node += _BLOCK - node % _BLOCK
    hub.tries, hub.tree = 0, tree
    owner.changed, owner.admitted, owner.epoch = now.changed, admitted, epoch
    return tree


@inlined
def _take_tree(network: Network, term: int, choice: Choice) -> int:
    """Empty the tree that was used longest ago."""
    trees, tree = network.hub_trees, wide(0)
    for other in range(len(trees.owners)):
        tree = other if trees.owners[other].changed < trees.owners[tree].changed else tree
    owner = trees.owners[tree]
    scale_tree(trees.sums[tree], trees.levels, 0.0)
    for node in range(owner.admitted):
        trees.masks[tree, node] = False
    owner.node, owner.kind = choice.chooser, _kind(term, choice)
    owner.changed, owner.admitted = network.now[0].changed, 0
    return tree
