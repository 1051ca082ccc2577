"""Every link that a history ever has, numbered so that each lies in a list at its less busy end."""

from typing import NamedTuple

import numpy as np

from .codes import Array
from .compiling import inlined, kernel, wide
from .graph import blank_keys, fetch_link, link_key, slot_of
from .memory import prefetch


class HeldLinks(NamedTuple):
    """A node holds the links `start[node]` to `start[node + 1]`, in order of first appearance."""

    touches: Array  # by node
    start: Array
    far_end: Array  # by link
    of_row: Array
    keys: Array  # a hash table
    of_slot: Array


def hold_links(source: Array, target: Array, touches: Array) -> HeldLinks:
    keys = blank_keys(len(source))
    far_end, of_row = np.empty((2, len(source)), np.int32)
    held = HeldLinks(
        touches, np.zeros(len(touches) + 2, np.int64), far_end, of_row, keys, np.empty(len(keys), np.int32)
    )
    _number(source, target, held)
    return held._replace(far_end=far_end[: held.start[-1]])


@inlined
def holds(held: HeldLinks, node: int, other: int) -> bool:
    mine, theirs = held.touches[node], held.touches[other]
    return mine < theirs or (mine == theirs and node > other)


@inlined
def fetch_between(held: HeldLinks, one: int, other: int) -> None:
    prefetch(held.of_slot, fetch_link(held.keys, one, other))


@inlined
def link_between(held: HeldLinks, one: int, other: int) -> int:
    return held.of_slot[slot_of(held.keys, one, other)]


@kernel
def _number(source: Array, target: Array, held: HeldLinks) -> None:
    start = held.start
    for counting in (True, False):
        for row in range(len(source)):
            ahead = min(row + 16, len(source) - 1)
            fetch_between(held, wide(source[ahead]), wide(target[ahead]))
            one, other = wide(source[row]), wide(target[row])
            near, far = (one, other) if holds(held, one, other) else (other, one)
            slot = slot_of(held.keys, one, other)
            if counting and held.keys[slot] == 0:
                held.keys[slot], held.of_slot[slot] = link_key(one, other), -1
                start[near + 2] += 1
            elif not counting and held.of_slot[slot] < 0:
                held.of_slot[slot], held.far_end[start[near + 1]] = start[near + 1], far
                start[near + 1] += 1
            held.of_row[row] = held.of_slot[slot]
        for node in range(1, len(start) if counting else 0):
            start[node] += start[node - 1]
