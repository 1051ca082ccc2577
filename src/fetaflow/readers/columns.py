"""Which column is what: by the `columns` option, then by header, then by content."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import pandas as pd

from fetaflow.errors import FetaflowError, unknown
from fetaflow.readers.evidence import Evidence, rivals_steps, time_evidence
from fetaflow.readers.options import ROLES, Options
from fetaflow.readers.table import Table, is_text
from fetaflow.readers.times import clock_columns
from fetaflow.readers.vocabulary import columns_named, plain


class Roles:
    """The roles settled so far. A role that maps to None is settled as absent."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table = table
        self.kind = options.kind
        self.found: dict[str, int | None] = _asked(table, options)
        if len(set(self.taken())) < len(self.taken()):
            raise FetaflowError(f"columns gives one column of {table.name} two roles: {options.columns}.")

    def get(self, role: str) -> int | None:
        return self.found.get(role)

    def taken(self) -> list[int]:
        return [column for column in self.found.values() if column is not None]

    def free(self) -> list[int]:
        return [column for column in range(len(self.table.columns)) if column not in self.taken()]

    def unexplained(self) -> list[int]:
        """The free columns, less the empty ones and those named as weights and the like."""
        known = columns_named("other", self.table.header) if self.table.header else []
        free = [column for column in self.free() if column not in known]
        # NetworkX writes {} for a link without attributes.
        return [column for column in free if not _only(self.table.columns[column], ("", "{}"))]

    def named(self, role: str) -> list[int]:
        if role in self.found or not self.table.header:
            return []
        return columns_named(role, self.table.header, self.free())

    def take_named(self, *roles: str) -> None:
        for role in roles:
            candidates = self.named(role)
            if role == "time" and len(candidates) > 1:  # `date` and `time` are the halves of one
                clocks = clock_columns(self.table, candidates[0])
                candidates = [column for column in candidates if column not in clocks]
            exact = [column for column in candidates if self.table.label(column) == repr(role)]
            if len(candidates) > 1 and len(exact) != 1:
                labels = " or ".join(map(self.table.label, candidates))
                raise self.doubt(f"the {role} could be {labels}", {role: candidates[0]})
            if candidates:
                self.found[role] = (exact or candidates)[0]

    def require(self, role: str) -> int:
        column = self.get(role)
        if column is None:
            raise self.doubt(f"can't tell which column is the {role}", {role: (self.free() or [0])[0]})
        return column

    def take_time_by_content(self) -> None:
        """Take the one column that must be the time, or none if none can be. Stop if it is open."""
        if "time" in self.found or self.table.named_only:
            return
        evidence = {column: time_evidence(self.table.columns[column]) for column in self.unexplained()}
        best = max(evidence.values(), default=Evidence.TEXT)
        if best == Evidence.TEXT and (self.table.header or not evidence):
            return
        leaders = [column for column, grade in evidence.items() if grade >= min(best, Evidence.EPOCHS)]
        if best == Evidence.LARGE:  # An amount may be as large.
            leaders = [column for column, grade in evidence.items() if grade >= Evidence.STEPS]
        if best == Evidence.STEPS:
            columns = self.table.columns
            leaders = [c for c in evidence if c in leaders or rivals_steps(columns[c], later=c > leaders[0])]
        # Under a name that we don't know, steps and large numbers may as well be anything.
        is_open = best <= Evidence.NUMBERS or (self.table.header and best in (Evidence.STEPS, Evidence.LARGE))
        if len(leaders) == 1 and not is_open:
            self.found["time"] = leaders[0]
            return
        labels = " or ".join(map(self.table.label, leaders))
        problem = f"can't tell whether {labels} is the time, or something else such as a weight"
        raise self.doubt(problem, {"time": leaders[-1]}, {"time": None})

    def doubt(self, problem: str, *settings: Mapping[str, int | None]) -> FetaflowError:
        """The error that shows the first rows, and the settings that would settle the matter."""
        known = {role: column for role, column in self.found.items() if column is not None}
        lines = [
            f"    columns={self._spell({**known, **setting})}"
            + ("    (no times: take the rows in order)" if None in setting.values() else "")
            for setting in settings
        ]
        return FetaflowError(
            f"{self.table.name}: {problem}. It starts:\n{self.table.preview()}\n"
            "Say which column is what, by name or by position from 0, such as:\n" + "\n".join(lines)
        )

    def _spell(self, setting: Mapping[str, int | None]) -> str:
        """A mapping as both Python and YAML read it; they have no word for None in common."""
        header = self.table.header
        values = {
            role: "none" if column is None else header[column] if header and header[column] else column
            for role, column in setting.items()
        }
        return repr(values)

    def record(self) -> None:
        taken = ((role, column) for role, column in self.found.items() if column is not None)
        self.table.how["columns"] = ", ".join(
            f"{role} = {self.table.label(column)}" for role, column in taken
        )


def _only(values: pd.Series, texts: tuple[str, ...]) -> bool:
    return is_text(values) and values.iloc[0] in texts and bool(values.isin(texts).all())


def _asked(table: Table, options: Options) -> dict[str, int | None]:
    columns, roles = options.columns, ROLES[options.kind]
    if columns is None:
        return {}
    if isinstance(columns, Mapping):
        for role in columns:
            if role not in roles:
                raise unknown(f"role in columns, for kind={options.kind}:", role, roles)
        return {role: _position(table, column) for role, column in columns.items()}
    items = columns.replace(",", " ").split() if isinstance(columns, str) else list(columns)
    return dict.fromkeys(roles) | _listed(table, items, roles)


def _listed(table: Table, items: list[Any], roles: tuple[str, ...]) -> dict[str, int | None]:
    """A list either says what each of the file's columns is, or picks a column for each role in turn."""
    header = [plain(name) for name in table.header or ()]
    if all(isinstance(item, Integral) or plain(item) in header for item in items):
        picked = {item: item for item in items if item in roles}
        others = [item for item in items if item not in roles and not columns_named("other", [str(item)])]
        spare = [role for role in roles if role not in picked]
        if len(others) > len(spare):
            raise FetaflowError(f"columns lists {len(items)} columns for the roles {', '.join(roles)}.")
        picked.update(zip(spare, others, strict=False))
        return {role: _position(table, item) for role, item in picked.items()}
    if len(items) > len(table.columns):
        raise FetaflowError(f"columns lists {len(items)} columns, but {table.name} has {len(table.columns)}.")
    meanings = [_meaning(str(item), roles) for item in items]
    for role in roles:
        if meanings.count(role) > 1:
            raise FetaflowError(f"columns names the {role} twice.")
    return {role: index for index, role in enumerate(meanings) if role}


def _meaning(word: str, roles: tuple[str, ...]) -> str | None:
    """The role that a word of the list gives its column. A word that we don't know may be a misspelt one."""
    if word in roles:
        return word
    if columns_named("other", [word]) or word.lower() in ("skip", "ignore", "none"):
        return None
    for role in roles[:3]:
        if columns_named(role, [word]):
            return role
    raise unknown("role in columns:", word, [*roles, "weight", "skip"])


def _position(table: Table, column: Any) -> int | None:
    header, width = table.header or [], len(table.columns)
    if isinstance(column, Integral) and not isinstance(column, bool):
        if not 0 <= int(column) < width:
            raise FetaflowError(f"{table.name} has no column {column}: they count from 0 to {width - 1}.")
        return int(column)
    if column is None or (plain(column) == "none" and column not in header):
        return None
    if not header:
        raise FetaflowError(
            f"{table.name} has no header, so no column {column!r}. Give a position from 0, or set header."
        )
    matches = [index for index, name in enumerate(header) if name == column]
    matches = matches or [index for index, name in enumerate(header) if plain(name) == plain(column)]
    if not matches:
        raise unknown(f"column of {table.name}:", column, header)
    if len(matches) > 1:
        raise FetaflowError(
            f"{table.name} has {len(matches)} columns named {column!r}. Give a position from 0."
        )
    return matches[0]
