"""Groups, such as a paper's authors, to cliques."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fetaflow.errors import FetaflowError
from fetaflow.readers.columns import Roles
from fetaflow.readers.options import Options
from fetaflow.readers.people import initial_and_surname
from fetaflow.readers.table import Table, as_text, from_arrow, is_blank, to_arrow
from fetaflow.readers.times import as_numbers, read_times

MOST_MEMBERS = 1000
MOST_LINKS = 50_000_000
_NOBODY = ("", "et al", "et al.", "others", "[No author name available]")


def read_groups(table: Table, options: Options) -> pd.DataFrame:
    """A clique for each group: every member in turn is linked from those listed before."""
    roles = _find_roles(table, options)
    times = read_times(table, roles.get("time"), options)
    if roles.get("members") is not None:
        group_of_row, members = _row_per_group(table, roles.require("members"), times, options)
    else:
        group_of_row, members = _row_per_member(table, roles, times)
    members["name"] = _matched(members["name"], options)
    members["group"] = group_of_row[members["row"]]
    members = members.drop_duplicates(["group", "name"])
    sizes = np.bincount(members["group"], minlength=group_of_row.max() + 1)
    size_of_row = sizes[group_of_row]
    too_large = size_of_row > (options.max_group_size or np.inf)
    table.refuse(
        (size_of_row > MOST_MEMBERS) & ~too_large,
        f"its group has more than {MOST_MEMBERS:,} members, the most that is made into a clique. "
        "Set max_group_size to drop such groups.",
    )
    members = members[~too_large[members["row"]]]
    if sizes.max() < 2:
        raise FetaflowError(
            f"{table.name}: no group has two members. It starts:\n{table.preview()}\n"
            f"If something other than {options.name_separator!r} stands between names, set name_separator. "
            "For a row per member, give columns a member and a group."
        )
    dropped = {
        "group larger than max_group_size": too_large.sum(),
        "group of fewer than two": (size_of_row < 2).sum(),
    }
    if roles.get("member") is not None:
        counted = np.isin(np.arange(len(table)), members["row"])
        dropped["member named twice in a group"] = (~counted & ~too_large & (size_of_row >= 2)).sum()
    table.how["names"] = options.names
    return table.finish(_cliques(members, times, table.name), dropped)


def _find_roles(table: Table, options: Options) -> Roles:
    roles = Roles(table, options)
    roles.take_named("time")
    if roles.get("member") is None:
        roles.take_named("members")
    if roles.get("members") is None:
        roles.take_named("member")
        column = roles.get("member")
        if column is None:
            problem = "can't tell which column holds the members"
            raise roles.doubt(problem, {"members": 0}, {"group": 0, "member": 1})
        # Reference managers head a list of names with the singular.
        if as_text(table.columns[column]).str.contains(options.name_separator, regex=False).any():
            roles.found.update(members=column, member=None)
    elif roles.get("group") is not None and table.columns[roles.require("group")].duplicated().any():
        cells = as_text(table.columns[roles.require("members")])
        if not cells.str.contains(options.name_separator, regex=False).any():
            roles.found.update(member=roles.get("members"), members=None)
    if roles.get("member") is not None:
        roles.take_named("group", "position")
        roles.require("group")
    roles.take_time_by_content()
    roles.record()
    return roles


def _row_per_group(
    table: Table, column: int, times: np.ndarray, options: Options
) -> tuple[np.ndarray, pd.DataFrame]:
    cells = table.columns[column]
    if isinstance(next(iter(cells.dropna()), None), list | tuple | np.ndarray):
        names = cells.explode().dropna()
        members = pd.DataFrame({"row": names.index, "name": as_text(names).array})
        cells = cells.map(str)
    else:
        lists = pc.split_pattern(to_arrow(as_text(cells)).combine_chunks(), options.name_separator)
        names = from_arrow(pc.list_flatten(lists)).str.replace("\xa0", " ").str.strip()
        members = pd.DataFrame({"row": pc.list_parent_indices(lists).to_numpy(), "name": names})
    # Rows that tie on both keys are the same paper to us, so the ids don't depend on the rows' order.
    order = np.lexsort((pd.factorize(cells, sort=True)[0], times))
    return np.argsort(order), members[~members["name"].isin(_NOBODY)]


def _row_per_member(table: Table, roles: Roles, times: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    names = table.names(roles.require("member"), "member")
    groups = pd.factorize(table.names(roles.require("group"), "group"), sort=True)[0]
    first_rows = np.unique(groups, return_index=True)[1]
    first_row = first_rows[groups]
    keys = [first_row]
    if not pd.isna(times[0]):
        table.refuse(times != times[first_row], "an earlier row gives this group another time.")
        keys.insert(0, pd.factorize(names, sort=True)[0])
        # Numbered by time first, so that a later group has no say in an earlier one's number.
        groups = np.argsort(np.argsort(times[first_rows], kind="stable"))[groups]
    if (column := roles.get("position")) is not None:
        table.refuse(is_blank(table.columns[column]), "the position is missing.")
        positions = as_numbers(table.columns[column])
        # Words in alphabetical order would put `last` before `middle`.
        words = as_text(table.columns[column]).map({"first": 0, "middle": 1, "last": 2}).to_numpy(float)
        keys.insert(-1, words if positions is None else positions)
        table.refuse(np.isnan(keys[-2]), "the position must be a number, or first, middle or last.")
    rows = np.lexsort(keys)
    return groups, pd.DataFrame({"row": rows, "name": names.array.take(rows)})


def _matched(names: pd.Series, options: Options) -> pd.Series:
    if options.names == "exact":
        return names
    codes, spellings = pd.factorize(as_text(names))
    keys = pd.array([initial_and_surname(spelling) for spelling in spellings.tolist()], dtype="str")
    return pd.Series(keys.take(codes), index=names.index)


def _cliques(members: pd.DataFrame, times: np.ndarray, name: str) -> pd.DataFrame:
    place = members.groupby("group").cumcount().to_numpy()  # also the number of links to each member
    if place.sum() > MOST_LINKS:
        raise FetaflowError(
            f"{name}: its groups would make {place.sum():,} links, and the limit is {MOST_LINKS:,}. "
            "Set max_group_size to drop the largest groups."
        )
    later = np.repeat(np.arange(len(members)), place)
    earlier = later - (np.repeat(np.cumsum(place), place) - np.arange(len(later)))
    names = members["name"].array
    columns = {
        "source": names.take(earlier),
        "target": names.take(later),
        "time": times[members["row"].to_numpy()[later]],
        "group": members["group"].to_numpy()[later],
    }
    return pd.DataFrame(columns, copy=False)
