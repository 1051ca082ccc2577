"""A sum tree: change a weight, or draw by the weights, in logarithmic time.

Each level lies in one piece, from the leaves up, and eight children share a cache line. A parent is always
summed afresh from its children, so no error builds up, and an empty tree's total is exactly zero.
"""

from itertools import pairwise

import numpy as np

from .codes import Array
from .compiling import called

_FAN = 8


def tree_levels(leaves: int) -> Array:
    """Where each level starts. The last is the root's, so a tree takes `levels[-1] + 1` numbers."""
    starts = [0]
    while leaves > 1 or len(starts) == 1:
        leaves = -(-max(leaves, 1) // _FAN)
        starts.append(starts[-1] + leaves * _FAN)
    return np.array(starts)


def planted(weights: Array, levels: Array) -> Array:
    """A tree whose first leaves are the weights."""
    tree = np.zeros(levels[-1] + 1)
    tree[: len(weights)] = weights
    for below, above in pairwise(levels):
        tree[above : above + (above - below) // _FAN] = tree[below:above].reshape(-1, _FAN).sum(axis=1)
    return tree


@called
def set_leaf(tree: Array, levels: Array, leaf: int, weight: float) -> None:
    tree[leaf] = weight
    place = np.uint64(leaf)
    for level in range(len(levels) - 1):
        place >>= np.uint64(3)
        a = tree[np.uint64(levels[level]) + place * np.uint64(_FAN) :]
        total = ((a[0] + a[1]) + (a[2] + a[3])) + ((a[4] + a[5]) + (a[6] + a[7]))
        tree[np.uint64(levels[level + 1]) + place] = total


@called
def draw_leaf(tree: Array, levels: Array, uniform: float) -> int:
    """A leaf drawn by weight, or -1 in the rare case that rounding leads past the last positive one."""
    rest, place = uniform * tree[-1], 0
    for level in range(len(levels) - 2, -1, -1):
        children = tree[levels[level] + place * _FAN :]
        running = passed = 0.0
        child = 0
        for index in range(_FAN):
            running += children[index]
            child += running <= rest
            passed = running if running <= rest else passed
        if child == _FAN:
            return -1
        rest, place = rest - passed, place * _FAN + child
    return place


@called
def scale_tree(tree: Array, levels: Array, scale: float) -> None:
    """Multiply every weight. Under a quick decay most are long since zero, and are passed over."""
    for parent in range(levels[1] // _FAN):
        if tree[levels[1] + parent] != 0:
            first = parent * _FAN
            for leaf in range(first + 1, first + _FAN):
                tree[leaf] *= scale
            set_leaf(tree, levels, first, tree[first] * scale)
