"""The filters that come before everything else."""

from typing import Any

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.errors import FetaflowError
from fetaflow.readers import parse_duration, parse_time

from .kernels.numbering import first_equal, first_of_link
from .names import as_written
from .rows import NO_GROUP, Rows

_FEWEST_SORTED = 12  # names: so many are in order by chance in one file of 200 million
_SHORTEST_LISTS = 1.2  # rows for each node, on average


def times_for(setting: str, time: Array | None) -> pd.Series:
    if time is None:
        raise FetaflowError(
            f"{setting} needs times, and these links have none. Leave it out, or read a time column."
        )
    return pd.Series(time, copy=False)


def are_sorted_by_node(rows: Rows) -> bool:
    """Whether either end lists its nodes one after another, in an order that is no history."""
    for ends, others in ((rows.source, rows.target), (rows.target, rows.source)):
        starts = np.flatnonzero(np.r_[True, ends[1:] != ends[:-1]])
        nodes = ends[starts]
        if len(nodes) < _FEWEST_SORTED or len(np.unique(nodes)) < len(nodes):
            continue
        if _are_in_order(rows.names[nodes]) or _are_adjacency_lists(nodes, starts, others, len(rows.names)):
            return True
    return False


def _are_in_order(names: pd.Index) -> bool:
    """Whether they only ever rise or fall, as numbers or as text."""
    text = as_written(names)
    digits = pd.to_numeric(text.str.extract(r"^\D*(\d+(?:\.\d+)?)$", expand=False), errors="coerce")
    return any(
        keys.is_monotonic_increasing or keys.is_monotonic_decreasing
        for keys in (text, text.str.casefold(), digits)
    )


def _are_adjacency_lists(nodes: Array, starts: Array, others: Array, count: int) -> bool:
    """Whether the lists are of nodes that were named before, as NetworkX writes a graph.

    In a history, a paper is new when it cites, and a sender comes back. An undirected graph gives each link
    under its earlier node, so no row leads back to a finished list; that shows even where it is sparse.
    """
    first_row, last_row = np.full(count, len(others)), np.full(count, -1)
    last_row[others] = np.arange(len(others))
    first_row[others[::-1]] = np.arange(len(others))[::-1]
    known, leads_back = (first_row[nodes] < starts).mean(), (last_row[nodes] > starts).any()
    is_path = len(others) < _SHORTEST_LISTS * len(nodes)
    return not is_path and bool(known > (0.5 if leads_back else 0.1))


def keep_window(rows: Rows, start: Any, end: Any) -> None:
    time = times_for("A time window", rows.time)
    low = time.min() if start is None else parse_time(start, time)
    high = time.max() if end is None else parse_time(end, time, last=True)
    if start is not None and end is not None and low > high:
        raise FetaflowError(f"The time window starts ({start}) after it ends ({end}). Swap start and end.")
    if rows.last_seen is not None and end is not None:
        rows.last_seen = pd.Series(rows.last_seen).clip(upper=high).to_numpy()  # nothing later has a say
    rows.keep(time.between(low, high).to_numpy(), "outside the time window")


def keep_small_groups(rows: Rows, largest: int) -> None:
    if rows.group is None:
        return
    group = first_equal(rows.group)
    twice = np.tile(group, 2)
    membership = first_of_link(twice, np.r_[rows.source, rows.target], True)
    sizes = np.bincount(twice[membership == np.arange(len(twice), dtype=np.int32)])
    rows.keep((sizes[group] <= largest) | (rows.group == NO_GROUP), "group too large")


def keep_seen_within(rows: Rows, duration: Any) -> None:
    """A link's last sighting is the latest of all its rows, so its earliest row stays with it."""
    seen = times_for("seen_within", rows.time if rows.last_seen is None else rows.last_seen)
    link, is_recent = rows.links(), np.zeros(len(rows), np.bool_)
    is_recent[link[seen >= seen.max() - parse_duration(duration, seen)]] = True
    rows.keep(is_recent[link], "not seen lately")
