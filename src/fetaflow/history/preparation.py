"""The preparation rules, in their order."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fetaflow.attribute_names import AGE_ON_ARRIVAL
from fetaflow.compiled.events import Event
from fetaflow.errors import FetaflowError, one_of, true_or_false, whole_number
from fetaflow.progress import shows_progress
from fetaflow.readers import as_events, graph_nodes

from . import filters, ordering
from .acts import ACTS, order_members, settle_acts
from .history import History, nodes_after
from .kernels.operations import classify
from .kernels.sorting import stable_order
from .kernels.trunk import connect
from .modes import settle_modes
from .node_tables import ages_on_arrival, node_dates
from .presence import checked_presence, with_presence, with_relations
from .rows import Rows, runs
from .warmup import act_boundary, warmup_length


@shows_progress("Preparing")
def prepare(
    events: Any,
    *,
    directed: bool | None = None,
    acts: str = "auto",
    modes: int | str = "auto",
    repeats: str = "drop",
    present: Any = "linked",
    attributes: Any = None,
    relations: Mapping[str, Any] | None = None,
    start: Any = None,
    end: Any = None,
    max_group_size: int | None = None,
    seen_within: Any = None,
    ties: str = "shuffle",
    seed: int = 0,
    row_order: bool = False,
    disconnected: str = "keep",
    first_links: int | None = None,
    warmup: Mapping[str, Any] | None = None,
) -> History:
    """Turn events into a history. Every row is kept, or counted in `history.dropped` under its reason.

    Parameters
    ----------
    events : a table with source, target and perhaps time, such as `read` gives, or a NetworkX graph.
    directed : take a link as pointing from its source to its target. By default, only citations do.
    acts : what one decision makes: a "link"; all of a "source"'s links at one time, as a paper's references;
        the same for a "target"; or a "group", as a team. "auto" tells from the events.
    modes : 2 takes sources and targets as two kinds of node, like users and items; "auto" goes by the events.
    repeats : "drop" a link that is there already, or "keep" it as an event. Groups always keep theirs.
    present : when a node can be chosen: once it is "linked"; "always", for every node of the file and of the
        attributes; or within its spells, from a table or file with the columns node, enter and leave.
    attributes : values for the nodes, as in `History.with_attributes`.
    relations : by name, tables or files of pairs for `relation("name")`: source, target, and perhaps time
        and value.
    start, end : keep only the events in this window of time, both ends included.
    max_group_size : drop the links of larger groups.
    seen_within : keep only links seen within this time of the last sighting of any, such as "60 days".
    ties : "shuffle" orders equal times by `seed`, whatever the rows' order; "file" keeps that order.
    seed : for the order of ties, and for attributes that are drawn from a distribution.
    row_order : take the rows of events without times as their history, even if they are sorted by node.
    disconnected : "keep" islands, "delay" a link until it touches the network, or "drop" it.
    first_links : cut the history after so many changes.
    warmup : the starting graph, which is not scored: {"links": N}, {"times": N}, {"until": T} or
        {"fraction": F}. By default, every link at the earliest time.

    Raises
    ------
    FetaflowError : for a bad setting, or one that leaves no link or nothing to score.

    >>> events = pd.DataFrame({"source": list("abbc"), "target": list("bacc"), "time": range(4)})
    >>> history = prepare(events)
    >>> history.links, history.dropped
    (2, {'self-loop': 1, 'repeated link': 1})
    """
    directed = None if directed is None else true_or_false("directed", directed)
    row_order = true_or_false("row_order", row_order)
    one_of("acts", acts, ("auto", *ACTS))
    keeps_repeats = one_of("repeats", repeats, ("drop", "keep")) == "keep"
    one_of("ties", ties, ("shuffle", "file"))
    one_of("disconnected", disconnected, ("keep", "delay", "drop"))
    seed, arrives = whole_number("seed", seed, 0), not checked_presence(present)
    if is_graph := hasattr(events, "is_directed"):
        modes = 1 if modes == "auto" else modes  # the order of a graph's ends is an accident
        if directed and not events.is_directed():
            raise FetaflowError(
                "This graph's links have no direction: pass a DiGraph, or leave out directed."
            )
        attributes = graph_nodes(events) if attributes is None else attributes
    events = as_events(events)
    reading = events.attrs.get("reading", {})
    if directed is None:
        # Citations are hardly ever mutual, so nothing in the data would show that direction was lost.
        how = reading.get("how", {})
        directed = how.get("links") == "citations" and how.get("direction") != "ignored"
    if "action" in events or seen_within is not None:
        _require_same_direction(reading, directed)
    rows = Rows.of(events, directed)
    modes = settle_modes(rows, modes, reading)
    if rows.time is None and not row_order and filters.are_sorted_by_node(rows):
        if not is_graph or warmup:
            raise FetaflowError(
                "These links have no times, and their rows are sorted by node. That order is no history, and "
                "would show rules that aren't there. Give a column of times. If the nodes are named in "
                "order of arrival, or you only want to measure or evolve the network, set row_order=True."
            )
        rows.time = np.zeros(len(rows), np.int64)  # a graph as it stands: all of it is warm-up
    if start is not None or end is not None:
        filters.keep_window(rows, start, end)
    if max_group_size is not None:
        filters.keep_small_groups(rows, whole_number("max_group_size", max_group_size, 2))
    if seen_within is not None:
        filters.keep_seen_within(rows, seen_within)
    rows.keep(rows.source != rows.target, "self-loop")
    ordering.sort_by_time(rows)
    acts = settle_acts(rows, acts)
    keeps_repeats |= acts == "group"
    if keeps_repeats and rows.removes is not None:
        raise FetaflowError("A network that loses links can't keep its repeats: leave out repeats.")
    shuffled = ties == "shuffle" and rows.time is not None and bool((rows.time[1:] == rows.time[:-1]).any())
    ordering.order_ties(rows, acts, keeps_repeats, seed if shuffled else None, arrives)
    if disconnected != "keep":
        _keep_connected(rows, disconnected == "delay", acts)
    if acts == "group":
        order_members(rows, ordering.seeded_hashes(rows, seed) if shuffled else None, shuffled, arrives)
    starts = None if acts == "link" else np.diff(runs(rows.group), prepend=-1) > 0
    if first_links is not None:
        kept = act_boundary(starts, min(whole_number("first_links", first_links, 1), len(rows)))
        rows.keep(np.arange(len(rows)) < kept, "after first_links")
    history = replace(
        _history(rows, keeps_repeats, acts == "link"),
        warmup=warmup_length(rows.time, len(rows), warmup, starts),
        reading=reading,
        acts=acts,
        act_starts=None if starts is None else starts[: len(rows)],
        modes=modes,
        repeats="keep" if keeps_repeats else "drop",
        ties="shuffle" if shuffled else "file",
    )
    if arrives and history.time is not None and (dates := node_dates(events, history.names)) is not None:
        ages = ages_on_arrival(dates, history.time, nodes_after(history.operation))
        history = replace(history, attributes={AGE_ON_ARRIVAL: ages} if ages.any() else {})
    if not arrives:
        history = with_presence(history, present, rows.names, attributes)
    if relations:
        history = with_relations(history, relations)
    return history if attributes is None else history.with_attributes(attributes, seed)


def _require_same_direction(reading: Mapping[str, Any], directed: bool) -> None:
    """In snapshots, when a link vanishes depends on whether its reverse counts as the same link."""
    if reading.get("how", {}).get("direction") == ("ignored" if directed else "kept"):
        raise FetaflowError(
            f"These removals were read with directed={not directed}. Give read and prepare the same one."
        )


def _keep_connected(rows: Rows, delay: bool, acts: str) -> None:
    if rows.removes is not None:
        raise FetaflowError("A network that loses links can't be kept connected: set disconnected to keep.")
    order, moment = connect(rows.source, rows.target, len(rows.names), delay)
    if acts != "link":  # an act comes in whole, when its first link does
        act, place = runs(rows.group), np.full(len(rows), len(rows))
        np.minimum.at(place, act[order], np.arange(len(order)))
        kept = np.flatnonzero(place[act] < len(rows))
        order = kept[stable_order(place[act[kept]])]
        moment = moment[place[act[order]]]
    time = None if rows.time is None else rows.time[moment]
    rows.keep(order, "disconnected")
    rows.time = time


def _history(rows: Rows, repeats: bool, by_link: bool) -> History:
    source, target, events = rows.source, rows.target, np.full(len(rows), Event.INNER_LINK, np.int8)
    if rows.removes is not None:
        events[rows.removes] = Event.REMOVAL
    if repeats:
        events[rows.links() != np.arange(len(rows))] = Event.REPEAT
    tied = np.full(len(rows), by_link)
    if by_link and rows.time is not None:
        tied = np.r_[False, rows.time[1:] == rows.time[:-1]]
    number = np.full(len(rows.names), -1, np.int32)
    by_arrival = np.empty(classify(source, target, tied, number, events), np.int64)
    by_arrival[number[number >= 0]] = np.flatnonzero(number >= 0)
    names = pd.Index(rows.names[by_arrival], tupleize_cols=False)
    return History(
        source,
        target,
        events,
        rows.time,
        0,
        names,
        rows.directed,
        dropped=rows.dropped,
        both_ways=rows.both_ways,
    )
