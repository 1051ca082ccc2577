"""What every format is read into, before its columns have meanings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fetaflow.errors import FetaflowError
from fetaflow.readers.advice import DoubtError, Setting

EVENT_COLUMNS = ("source", "target", "time", "group", "last_seen", "action", "source_date", "target_date")
MODES_COLUMN = "modes"  # in a file of two modes, where it holds 2 in every row
WRITTEN_HERE = b"# events from fetaflow\n"
DROP_MISSING = {"drop_missing": True}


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
    ends_mid_line: bool = False
    # The columns whose roles the format fixes. None says that no column has the role.
    declared: dict[str, int | None] = field(default_factory=dict)
    # How many nodes there are, linked or not, where the format says.
    declared_nodes: int | None = None
    # Events, as `read` gives them or `write_events` writes them. Their names and times are beyond doubt.
    is_events: bool = False
    # A graph's links carry all sorts of numbers, so none is the time unless its name says so.
    is_graph: bool = False
    # For the columns of a workbook that have one, a cell whose formula was never worked out.
    uncomputed: dict[int, str] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rows_read = len(self)

    @property
    def has_exact_names(self) -> bool:
        """A graph lists its nodes, so their names are beyond doubt too."""
        return self.is_events or self.is_graph

    def __len__(self) -> int:
        return len(self.columns[0])

    def label(self, column: int) -> str:
        return repr(self.header[column]) if self.header and self.header[column] else f"column {column}"

    def refuse(self, bad: Any, problem: str, *settings: Setting) -> None:
        """Raise for the first row that the mask `bad` marks, if there is one."""
        rows = np.flatnonzero(bad)
        if len(rows):
            others = f" Rows like it: {len(rows):,} of {len(self):,}." if len(rows) > 1 else ""
            if list(rows) == [0] and self.from_file and not self.header:
                settings = ({"header": True}, *settings)
            raise DoubtError(f"{self.name}, {self.locate(int(rows[0]))}: {problem}{others}", *settings)

    def take(self, rows: np.ndarray) -> None:
        """Go on with these rows, which may repeat."""
        locate = self.locate
        self.columns = [values.take(rows).reset_index(drop=True) for values in self.columns]
        self.locate, self.ends_mid_line = lambda row: locate(int(rows[row])), False

    def drop(self, bad: Any, reason: str) -> None:
        """Go on without the rows that the mask `bad` marks, and count them."""
        if np.all(bad):
            raise FetaflowError(f"{self.name} has no row left once these are dropped: {reason}.")
        if np.any(bad):
            self.dropped[reason] = self.dropped.get(reason, 0) + int(np.count_nonzero(bad))
            self.take(np.flatnonzero(~np.asarray(bad)))

    def names(self, column: int, role: str) -> pd.Series:
        """A column of names with none missing: text from a file, and a caller's own labels otherwise."""
        values = self.columns[column]
        self.refuse(is_blank(values), f"the {role} is missing.", DROP_MISSING)
        return as_text(values) if self.from_file else values

    def preview(self) -> str:
        rows = [[str(values.iloc[row]) for values in self.columns] for row in range(min(len(self), 4))]
        lines = ["  | ".join(cell[:30] for cell in row[:12]) for row in [self.header, *rows] if row]
        return "\n".join(f"    {line}" for line in lines)

    def finish(self, events: pd.DataFrame, dropped: dict[str, int] | None = None) -> pd.DataFrame:
        return with_reading(events, self.rows_read, self.dropped | (dropped or {}), self.how)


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
    columns = [_typed_text(frame.iloc[:, index].reset_index(drop=True)) for index in range(len(header))]
    cells = columns.copy()

    def locate(row: int) -> str:
        return f"row {row} ({', '.join(str(values.iloc[row]) for values in cells)[:200]})"

    table = Table(name, columns, None if counts_columns(header) else header, locate, {"layout": layout})
    table.from_file = from_file
    # In a file of events, names are text.
    is_ours = all(map(is_text, columns[:2])) if from_file else "reading" in frame.attrs
    table.is_events = heads_events(header) and is_ours
    return table


def _typed_text(values: pd.Series) -> pd.Series:
    """Strings that are held as objects get the same checks as any text."""
    if values.dtype == object and pd.api.types.infer_dtype(values) == "string":
        with suppress(UnicodeError):
            return values.astype("str")
    return values


def counts_columns(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, ...: what pandas calls columns that have no names."""
    return cells == [str(index) for index in range(len(cells))]


def heads_events(header: list[str]) -> bool:
    return header[:2] == ["source", "target"] and set(header) <= {*EVENT_COLUMNS, MODES_COLUMN}


def is_text(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.StringDtype)


def is_blank(values: pd.Series) -> np.ndarray:
    if is_text(values):
        if not to_arrow(values).null_count and spread_of_lengths(values)[0]:
            return np.zeros(len(values), bool)
        return pc.equal(to_arrow(values), pa.scalar("", pa.large_string())).fill_null(True).to_numpy()
    missing = values.isna().to_numpy()
    return missing if values.dtype.kind in "iufM" else missing | (values.astype(object) == "").to_numpy(bool)


def as_text(values: pd.Series) -> pd.Series:
    if values.dtype.kind not in "iuf":
        return values.astype("str")
    numbers = pa.array(values)  # Arrow is faster, and writes the float 7.0 as 7.
    if values.dtype.kind == "f" and (values.dropna() % 1 == 0).all() and values.abs().max() < 2**63:
        numbers = numbers.cast(pa.int64(), safe=False)  # but not 20000000000.0 in full
    return from_arrow(numbers.cast(pa.large_string()))


def to_arrow(text: pd.Series) -> pa.ChunkedArray:
    array = pa.array(text, pa.large_string())
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def from_arrow(text: Any) -> pd.Series:
    return pd.Series(pd.array(text, dtype="str"), copy=False)


def letters_of(chunk: pa.Array) -> np.ndarray:
    """The bytes of some large strings, end to end. A scan of these is far quicker than one of each string."""
    offsets = _offsets(chunk)
    return np.frombuffer(chunk.buffers()[2] or b"", np.uint8, offsets[-1])[offsets[0] :]


def are_digits(text: pd.Series) -> bool:
    """Most files number their nodes, and such names need no second look."""
    chunks = map(letters_of, to_arrow(text).chunks)
    return all(own.min(initial=255) >= ord("0") and own.max(initial=0) <= ord("9") for own in chunks)


def spread_of_lengths(text: pd.Series) -> tuple[int, int]:
    """The bytes in the shortest string and in the longest."""
    spread = pc.min_max(pc.binary_length(to_arrow(text))).as_py()
    return spread["min"] or 0, spread["max"] or 0


def has_byte(text: pd.Series, test: Callable[[np.ndarray], np.ndarray]) -> bool:
    return any(test(letters_of(chunk)).any() for chunk in to_arrow(text).chunks)


def bytes_at(text: pd.Series, place: int) -> np.ndarray:
    """The first (0) or the last (-1) byte of each string. An empty one gives some other byte."""
    found = [np.zeros(0, np.uint8)]
    for chunk in to_arrow(text).chunks:
        offsets, letters = _offsets(chunk), letters_of(chunk)
        places = (offsets[1:] - 1 if place else offsets[:-1]) - offsets[0]
        found.append(letters.take(places, mode="clip") if len(letters) else np.zeros(len(chunk), np.uint8))
    return np.concatenate(found)


def _offsets(chunk: pa.Array) -> np.ndarray:
    return np.frombuffer(chunk.buffers()[1], np.int64, len(chunk) + 1, 8 * chunk.offset)


def arrow_reader(data: bytes | memoryview) -> pa.BufferReader:
    """A reader over a copy that Arrow owns.

    Its threads may let go of their input last. If that is Python's memory and Python is exiting, it aborts.
    """
    buffer = pa.allocate_buffer(len(data))
    np.frombuffer(buffer, np.uint8)[:] = np.frombuffer(data, np.uint8)
    return pa.BufferReader(buffer)
