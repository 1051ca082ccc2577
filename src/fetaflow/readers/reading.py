"""`read`: any source of any kind to events."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from fetaflow.errors import FetaflowError
from fetaflow.progress import shows_progress
from fetaflow.readers.advice import DoubtError, advised
from fetaflow.readers.citations import read_citations
from fetaflow.readers.columns import Roles
from fetaflow.readers.exports import Export, export_of
from fetaflow.readers.formats import read_parts, read_table
from fetaflow.readers.graphs import graph_table
from fetaflow.readers.groups import read_groups
from fetaflow.readers.links import read_links
from fetaflow.readers.lists import names_in
from fetaflow.readers.options import ROLES, Options, check_options
from fetaflow.readers.snapshots import read_snapshots
from fetaflow.readers.table import Table, frame_table, heads_events
from fetaflow.readers.visits import read_visits
from fetaflow.readers.vocabulary import columns_named, numbered_columns, twin_columns

_READERS = {"links": read_links, "groups": read_groups, "citations": read_citations, "visits": read_visits}


@shows_progress("Reading")
def read(
    source: Any,
    *,
    kind: str | None = None,
    columns: Mapping[str, Any] | Sequence[str | int] | None = None,
    format: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    skip_rows: int = 0,
    comments: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    archive_member: str | None = None,
    date_order: str | None = None,
    time_format: str | None = None,
    decimal: str | None = None,
    drop_missing: bool = False,
    node_dates: Any = None,
    dated_by: str | None = None,
    removals: bool = False,
    directed: bool = False,
    names: str | None = None,
    name_separator: str | None = None,
    max_group_size: int | None = None,
    session_gap: str | float | None = None,
    **misspelt: Any,
) -> pd.DataFrame:
    """Read a network's history as events: source, target and time, and maybe group, last_seen and action.

    Parameters
    ----------
    source : a path, a DataFrame or a NetworkX graph; for snapshots a folder, a glob or a list of paths.
    kind : "links", "groups", "citations", "snapshots" or "visits". By default links, or groups for an export.
    columns : which column is what, as {"time": "sent", "source": 0} or ["source", "target", "skip", "time"].
    format : "text", "xlsx", "parquet", "graphml" or "gexf", where the suffix doesn't say.
    header, separator, skip_rows, comments, encoding : a text file's layout, where it isn't found.
    sheet, archive_member : the part to read of a workbook, or of a zip or tar archive.
    date_order : "day-first", "month-first" or "year-first", where the dates fit more than one.
    time_format : a strptime format, for dates in any other form; "number" for numbers that look like dates.
    decimal : "." or ",", where a number such as 1,234 could have either.
    drop_missing : drop and count the rows that lack a time or a name.
    node_dates : a file, a table or a mapping that dates the nodes, and so the links that have no times.
    dated_by : whether the "source", the "target" or the "later" of them dates a link.
    removals : remove links when their spells end, where a column says -1, or when they vanish from snapshots.
    directed : with removals, a link and its reverse come and go separately. Events always keep direction.
    names : take names "exact"ly, match them "loose"ly (any case or last stop), or by "initial_surname".
    name_separator : what stands between the names in a cell.
    max_group_size : drop larger groups.
    session_gap : the longest pause between two visits that still links them.

    `events.attrs["reading"]` says how many rows were read, which made no event, and how they were read.
    Where a file or its header says that it has two modes, such as users and items, that is noted there too.

    Raises
    ------
    FetaflowError : for a bad file, row or option, and where a file can be read in more than one way.
        The settings that it then shows have been tried, and its `settings` lists them.

    >>> read(pd.DataFrame({"From": ["a", "b"], "To": ["b", "c"], "Year": [2001, 2002]}))
      source target  time
    0      a      b  2001
    1      b      c  2002
    """
    given = {name: value for name, value in locals().items() if name not in ("source", "misspelt")}
    return advised(lambda options: _read(source, check_options(options)), given | misspelt)


def _read(source: Any, options: Options) -> pd.DataFrame:
    if options.kind == "snapshots":
        return read_snapshots(source, options)
    table = _table(source, options)
    if export := export_of(table.header):
        options = _for_export(table, export, options)
    kind = options.kind or _kind_of(table, options)
    return _READERS[kind](table, replace(options, kind=kind))


def _for_export(table: Table, export: Export, options: Options) -> Options:
    """Its authors make groups. Its links, if those are asked for, are its citations."""
    asked = options.columns or {}
    if options.kind not in (None, "links") or not isinstance(asked, Mapping):
        return options
    references = export.column("references", table.header)
    if {"source", "target"} & asked.keys():
        if references is None or Roles(table, options).get("target") != references:
            return options
        roles = {"source": "paper", "target": "references"}
        return replace(
            options, kind="citations", columns={roles.get(role, role): asked[role] for role in asked}
        )
    has_authors = any(export.column(field, table.header) is not None for field in ("ids", "authors"))
    if options.kind == "links" and references is None:
        raise DoubtError(
            f"{table.name} is an export of {export.name}, and lists no links.", {"kind": "groups"}
        )
    is_of_authors = has_authors and options.kind is None and "references" not in asked
    return replace(options, kind="groups" if is_of_authors else "citations")


def _kind_of(table: Table, options: Options) -> str:
    """Links, unless the header has `author1, author2, author3`, or papers and their references."""
    header, asked = table.header or [], options.columns or {}
    if not isinstance(asked, Mapping) or {"source", "target"} & asked.keys() or options.removals:
        return "links"
    has_ends = columns_named("source", header) and columns_named("target", header)
    is_team = len(numbered_columns(header, "member", "node")) > 2 and not has_ends
    if is_team or {"member", "members"} & asked.keys():
        return "groups"
    if columns_named("source", header) or twin_columns(header):
        return "links"
    if columns_named("cited_works", header) and columns_named("paper", header):
        return "citations" if asked.keys() <= set(ROLES["citations"]) else "links"
    for column in columns_named("members", header)[:1] if not columns_named("target", header) else ():
        if len(names_in(table.columns[column], options.name_separator)) > len(table):
            problem = f"{table.name}: {table.label(column)} lists several names in a cell, as of a team."
            raise DoubtError(problem, {"kind": "groups"}, {"columns": {**asked, "target": header[column]}})
    return "links"


def as_events(source: Any) -> pd.DataFrame:
    """The events in a DataFrame or a NetworkX graph. Events come back checked, with no data copied."""
    if isinstance(source, pd.DataFrame) and "reading" in source.attrs:
        settled = {role: role for role in ("group", "source_date", "target_date") if role in source} or None
        events = (
            source if source.empty else read(source, columns=settled, names="exact", time_format="number")
        )
        events.attrs = source.attrs
        return events
    if isinstance(source, pd.DataFrame) and heads_events([str(label) for label in source.columns]):
        is_text_time = "time" in source and source["time"].dtype.kind == "O"
        return read(source, names="exact", time_format=None if is_text_time else "number")
    return read(source)


def _table(source: Any, options: Options) -> Table:
    if isinstance(source, str | PathLike):
        return read_table(Path(source).expanduser(), options)
    if isinstance(source, pd.DataFrame):
        return frame_table(source, "The table", "DataFrame", from_file=False)
    if hasattr(source, "is_multigraph"):
        return graph_table(source, "The graph", "NetworkX graph", from_file=False)
    are_paths = isinstance(source, list | tuple) and all(isinstance(own, str | PathLike) for own in source)
    if are_paths and source and options.kind in ("groups", "citations"):
        return read_parts([Path(path).expanduser() for path in source], options)
    hint = " For a list of dated files, set kind=snapshots." if isinstance(source, list | tuple) else ""
    raise FetaflowError(
        f"Expected a path, a DataFrame or a NetworkX graph, not a {type(source).__name__}.{hint}"
    )
