"""A row per link, or per source with a list of its targets."""

import numpy as np
import pandas as pd

from fetaflow.errors import FetaflowError
from fetaflow.readers import lists
from fetaflow.readers.actions import find_action, read_actions
from fetaflow.readers.acts import act_labels, is_category, take_act_column
from fetaflow.readers.columns import Roles
from fetaflow.readers.ends import ENDS, find_ends, take_two_modes
from fetaflow.readers.node_dates import DATES, with_node_dates
from fetaflow.readers.options import Options
from fetaflow.readers.spellings import all_match, are_exact, check_names, one_spelling, whole_numbers
from fetaflow.readers.spells import censored, spread_spells, with_removals
from fetaflow.readers.table import MODES_COLUMN, Table, are_digits, as_text, heads_events, is_blank, is_text
from fetaflow.readers.time_columns import take_period, take_sightings, take_time_by_content, take_time_by_name
from fetaflow.readers.times import drop_undated, read_optional_times, read_times, require_alike
from fetaflow.readers.totals import drop_totals
from fetaflow.readers.vocabulary import columns_named, mode_columns

_CITATION = ("citing", "cited")


def read_links(table: Table, options: Options) -> pd.DataFrame:
    """The events in a table of links. Self-loops and repeats stay."""
    _take_declared_modes(table)
    drop_totals(table, options)
    roles = _find_roles(table, options)
    drop_undated(table, roles.columns_of("time"), options)
    registered = _take_registered_nodes(roles, options)
    check_names(table, {role: roles.require(role) for role in ENDS if not _is_plural(roles, role)}, options)
    # From here on, events are indexed by the table's rows.
    events = _with_ends(_of_rows(roles, options), roles, options)
    _count_lone_nodes(events, table, registered)
    events = with_node_dates(events, table, options, registered)
    if (column := roles.get("end")) is not None:
        ends = _spell_ends(events, table, column, options)
        events = with_removals(events, ends, table, options.directed)
    roles.record()
    return table.finish(events.reset_index(drop=True))


def _take_declared_modes(table: Table) -> None:
    header = table.header or []
    if heads_events(header) and header[-1] == MODES_COLUMN and as_text(table.columns[-1]).eq("2").all():
        table.header, table.columns, table.how["modes"] = header[:-1], table.columns[:-1], "two"


def _find_roles(table: Table, options: Options) -> Roles:
    roles = Roles(table, options)
    if all(roles.named(role) for role in DATES):
        roles.take_named(*DATES)
    take_period(roles)
    take_time_by_name(roles)
    roles.take_named("last_seen")
    if (time := roles.get("time")) is not None and (column := spread_spells(table, time)) is not None:
        roles.found["end"] = column
    _take_spell_ends(roles)
    find_action(roles, options.removals and roles.get("end") is None)
    take_two_modes(roles)
    roles.guessed_acts = take_act_column(roles)
    ends = find_ends(roles, options)
    if table.header and mode_columns(table.header, list(ends.values())):
        table.how["modes"] = "two"
    if table.header and all(columns_named(role, table.header, list(ends.values())) for role in _CITATION):
        table.how["links"] = "citations"
    take_sightings(roles)
    take_time_by_content(roles)
    if (column := roles.get("end")) is not None and not options.removals and "end" not in roles.asked:
        roles.found["end"] = None
        table.how["links that end"] = f"kept; removals=true removes them at {table.label(column)}"
    if options.removals and roles.get("action") is None and roles.get("end") is None:
        problem = "removals is set, but no one column holds only +1 and -1, or is named as the links' end"
        raise roles.doubt(problem, *({role: c} for c in roles.free()[:3] for role in ("action", "end")))
    if roles.get("action") is not None and roles.get("end") is not None:
        raise roles.doubt("both an action and an end would remove links", {"end": None}, {"action": None})
    roles.require_computed()
    return roles


def _take_spell_ends(roles: Roles) -> None:
    """`End` is when a link ends, unless it and `Start` are needed as the link's nodes."""
    named, header = roles.named("end"), roles.table.header or []
    if roles.get("time") is None or not named:
        return
    others = [column for column in roles.unexplained() if column not in named]
    has_ends = "target" in roles.found or roles.named("target")
    if has_ends or (len(others) >= 2 and not columns_named("start", header, others)):
        roles.found["end"] = named[0]


def _is_plural(roles: Roles, role: str) -> bool:
    """Whether the header says that this end is a list, which may then be empty."""
    header, columns = roles.table.header, roles.columns_of(role)
    is_named = header and any(columns_named(plural, header, columns) for plural in ("targets", "members"))
    return bool(is_named) or len(columns) > 1


def _take_registered_nodes(roles: Roles, options: Options) -> pd.Series | None:
    """In PAFit's lists, a link to -1 says when a node arrives without a link. Return those times by node."""
    table = roles.table
    sources, targets = (table.columns[roles.require(role)] for role in ENDS)
    if options.names == "exact" or (table.has_exact_names and (table.from_file or table.is_graph)):
        return None
    if is_text(targets) and not are_digits(targets):
        is_lone = (targets == "-1").to_numpy()
    elif targets.dtype.kind in "if":
        is_lone = (targets == -1).to_numpy(bool, na_value=False)
    else:
        return None
    if not is_lone.any() or not all_match([as_text(sources), as_text(targets[~is_lone])], r"^\d+$"):
        return None
    times = read_times(table, roles.columns_of("time"), options)
    names = as_text(sources) if table.from_file else sources
    registered = pd.Series(times[is_lone], index=names[is_lone]).groupby(level=0).min()
    table.drop(is_lone, "a node without a link (-1)")
    return registered


def _of_rows(roles: Roles, options: Options) -> pd.DataFrame:
    """All but the ends."""
    table = roles.table
    times = read_times(table, roles.columns_of("time"), options)
    events = pd.DataFrame({"time": pd.Series(times, copy=False)}, copy=False)
    if (column := roles.get("group")) is not None:
        if roles.guessed_acts and is_category(table.columns[column], events["time"]):
            roles.found["group"] = None
            table.how["not taken to mark acts"] = f"{table.label(column)}, a category of the links"
        else:
            events["group"] = act_labels(table, column)
    if roles.get("last_seen") is not None:
        last = read_times(table, roles.columns_of("last_seen"), options, "last_seen")
        require_alike(table, times, last, "last_seen")
        table.refuse(last < times, "it is last seen before it is first seen.")
        common = np.result_type(times, last)
        events["time"], events["last_seen"] = (
            times.astype(common, copy=False),
            last.astype(common, copy=False),
        )
    if roles.get("action") is not None:
        events["action"] = read_actions(roles)
    for role in DATES:
        if (column := roles.get(role)) is not None:
            events[role] = read_optional_times(table, column, options, role)
    return events


def _with_ends(events: pd.DataFrame, roles: Roles, options: Options) -> pd.DataFrame:
    """A row of events for each link, with its source and target in front."""
    table = roles.table
    names = _listed_ends(roles, options)
    if plural := [c for role in names if names[role].index.has_duplicates for c in roles.columns_of(role)]:
        table.how["lists of names in"] = roles.labels(plural, "and")
    ends = [names[role] if role in names else table.names(roles.require(role), role) for role in ENDS]
    if names and all(map(is_text, ends)):
        ends = whole_numbers(ends)
    if table.how.get("modes") == "two":
        ends = [one_spelling([own], table, options)[0] for own in ends]
    else:
        ends = one_spelling(ends, table, options)
    if not names:
        return pd.DataFrame({"source": ends[0], "target": ends[1], **events}, copy=False)
    links = ends[0].to_frame("source").join(ends[1].rename("target"), how="inner").sort_index(kind="stable")
    if links.empty:
        raise FetaflowError(f"{table.name} has no links: all its lists are empty.")
    table.dropped["empty list"] = len(table) - links.index.nunique()
    table.declared_nodes = pd.concat(ends).nunique() if table.how.get("modes") != "two" else None
    if (
        "group" not in events and "target" in names
    ):  # A list is one act. No row's place has a say in its number.
        keys = [pd.factorize(as_text(table.columns[roles.require(role)]), sort=True)[0] for role in ENDS]
        events.insert(1, "group", np.argsort(np.lexsort((*keys, events["time"]))))
    return links.join(events)


def _listed_ends(roles: Roles, options: Options) -> dict[str, pd.Series]:
    """For each end that is a list, its names."""
    table = roles.table
    cells = {role: [table.columns[column] for column in roles.columns_of(role)] for role in ENDS}
    is_open = options.name_separator is None and not are_exact(table, options)
    are_addresses = is_open and any(lists.lists_addresses(own) for role in ENDS for own in cells[role])
    listed = {}
    for role, other in zip(ENDS, reversed(ENDS), strict=True):
        is_plural = _is_plural(roles, role)
        found = [
            lists.addresses_in(as_text(own))
            if are_addresses
            else lists.names_if_listed(own, cells[other][0], is_plural, table, options)
            for own in cells[role]
        ]
        if found[0] is not None and not is_plural:
            table.names(roles.require(role), role)  # none may be blank
        if any(own is not None for own in found) or (
            is_plural and (found[1:] or is_blank(cells[role][0]).any())
        ):
            names = [own if names is None else names for own, names in zip(cells[role], found, strict=True)]
            listed[role] = lists.side_by_side([as_text(own) if table.from_file else own for own in names])
    return listed


def _count_lone_nodes(events: pd.DataFrame, table: Table, registered: pd.Series | None) -> None:
    if registered is None and table.declared_nodes is None:
        return
    linked = pd.concat([events["source"], events["target"]])
    if registered is not None:
        lone = (~registered.index.isin(linked)).sum()
    elif table.how.get("modes") == "two":
        lone = table.declared_nodes - events["source"].nunique() - events["target"].nunique()
    else:
        lone = table.declared_nodes - linked.nunique()
    if lone > 0:
        table.how["nodes without links, left out"] = str(lone)


def _spell_ends(events: pd.DataFrame, table: Table, column: int, options: Options) -> pd.Series:
    ends = read_optional_times(table, column, options, "end")
    ends = ends[~censored(table)[ends.index]]
    starts = events["time"].groupby(level=0).first()
    if len(ends):
        require_alike(table, starts.to_numpy(), ends.to_numpy(), "end")
        is_backwards = ends.reindex(starts.index) < starts
        table.refuse(np.isin(range(len(table)), starts.index[is_backwards]), "it ends before it starts.")
        return ends
    return starts[:0]
