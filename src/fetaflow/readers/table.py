"""What every format is read into, before its columns have meanings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fetaflow.errors import FetaflowError


@dataclass
class Table:
    """Columns of equal length, with a way back from a row to its place in the file."""

    name: str
    columns: list[pd.Series]
    header: list[str] | None
    # Row number -> "line 7 ('a,b,c')". It may be slow: only errors call it.
    locate: Callable[[int], str]
    how: dict[str, str] = field(default_factory=dict)
    from_file: bool = True
    # The first words of a KONECT file, such as "sym positive"; its columns are fixed.
    konect: str = ""
    ends_mid_line: bool = False
    # A graph's links carry all sorts of numbers, so none is the time unless its name says so.
    named_only: bool = False

    def __len__(self) -> int:
        return len(self.columns[0])

    def label(self, column: int) -> str:
        return repr(self.header[column]) if self.header and self.header[column] else f"column {column}"

    def refuse(self, bad: Any, problem: str) -> None:
        """Raise for the first row that the mask `bad` marks, if there is one."""
        rows = np.flatnonzero(bad)
        if len(rows):
            others = f" Rows like it: {len(rows):,} of {len(self):,}." if len(rows) > 1 else ""
            if list(rows) == [0] and self.from_file and not self.header:
                others = " If it is a title, set skip_rows."
            raise FetaflowError(f"{self.name}, {self.locate(int(rows[0]))}: {problem}{others}")

    def names(self, column: int, role: str) -> pd.Series:
        """A column of names with none missing: text from a file, and a caller's own labels otherwise."""
        values = self.columns[column]
        self.refuse(is_blank(values), f"the {role} is missing.")
        return as_text(values) if self.from_file else values

    def preview(self) -> str:
        rows = [[str(values.iloc[row]) for values in self.columns] for row in range(min(len(self), 4))]
        lines = ["  | ".join(cell[:30] for cell in row) for row in [self.header, *rows] if row]
        return "\n".join(f"    {line}" for line in lines)

    def finish(self, events: pd.DataFrame, dropped: dict[str, int] | None = None) -> pd.DataFrame:
        return with_reading(events, len(self), dropped or {}, self.how)


def with_reading(
    events: pd.DataFrame, rows: int, dropped: dict[str, int], how: dict[str, str]
) -> pd.DataFrame:
    """Attach the account of how `events` were read."""
    counts = {reason: int(count) for reason, count in dropped.items() if count}
    events.attrs["reading"] = {"rows": int(rows), "dropped": counts, "how": how}
    return events


def frame_table(frame: pd.DataFrame, name: str, layout: str, from_file: bool) -> Table:
    """A DataFrame as a table. Numbered columns count as having no header."""
    if frame.empty:
        raise FetaflowError(f"{name} has no rows.")
    header = [str(label) for label in frame.columns]
    columns = [frame.iloc[:, index].reset_index(drop=True) for index in range(len(header))]

    def locate(row: int) -> str:
        return f"row {row} ({', '.join(str(values.iloc[row]) for values in columns)[:200]})"

    numbered = header == [str(index) for index in range(len(header))]
    return Table(name, columns, None if numbered else header, locate, {"layout": layout}, from_file)


def is_text(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.StringDtype)


def is_blank(values: pd.Series) -> np.ndarray:
    missing = values.isna().to_numpy()
    return missing if values.dtype.kind in "iufM" else missing | (values == "").to_numpy(bool, na_value=True)


def as_text(values: pd.Series) -> pd.Series:
    if values.dtype.kind in "iuf":  # Arrow is faster, and writes the float 7.0 as 7.
        return from_arrow(pa.array(values).cast(pa.large_string()))
    return values.astype("str")


def to_arrow(text: pd.Series) -> pa.ChunkedArray:
    array = pa.array(text, pa.large_string())
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def from_arrow(text: Any) -> pd.Series:
    return pd.Series(pd.array(text, dtype="str"), copy=False)
