"""A column to times: int64, float64 or naive-UTC datetime64."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fetaflow.errors import FetaflowError
from fetaflow.readers.dates import DATE, TIME_OF_DAY, parse_dates, parse_formatted
from fetaflow.readers.options import Options
from fetaflow.readers.table import Table, as_text, is_blank, to_arrow

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_SPACES = r"[' \x{a0}\x{202f}]"
# What stands between thousands, and before a fraction.
_LOCALES = ((",", r"\."), (r"\.", ","), (_SPACES, "[.,]"))
_FLOAT_DIGITS = 15


def share_matching(values: pd.Series, pattern: str) -> float:
    """The share of a column's first rows that match. A stray bad row must not hide what a column is."""
    return float(as_text(values[:1000]).str.match(pattern).mean())


def are_dates(values: pd.Series) -> bool:
    return values.dtype.kind == "M" or (values.dtype.kind == "O" and share_matching(values, DATE) > 0.5)


def clock_columns(table: Table, column: int) -> list[int]:
    """The columns right after a date that hold its time of day, as when spaces split `2004-04-15 14:56`."""
    following = column + 1
    if following < len(table.columns) and share_matching(table.columns[following], TIME_OF_DAY) > 0.5:
        return [following, *clock_columns(table, following)]
    return []


def as_numbers(values: pd.Series) -> np.ndarray | None:
    """A column that is mostly numbers, with NaN for the rest; None for any other column."""
    if values.dtype.kind in "iuf":
        return values.to_numpy(float if values.hasnans else None, na_value=np.nan if values.hasnans else 0)
    if values.dtype.kind != "O":
        return None
    text = to_arrow(as_text(values))
    for dtype in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            text[:50].cast(dtype)  # A failing cast of the whole column is slow.
            return text.cast(dtype).to_numpy()
    if _lenient_numbers(text[:1000]).null_count > len(text[:1000]) / 2:
        return None
    return _lenient_numbers(text).to_numpy()


def _lenient_numbers(text: pa.ChunkedArray) -> pa.ChunkedArray:
    text = pc.utf8_ltrim(_without_locale(text), "+")
    with suppress(pa.ArrowInvalid):
        return text.cast(pa.int64())
    return pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None).cast(pa.float64())


def _without_locale(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Undo 1,082,008,561 and 1.002,5. A column of only 1,234 could be either, and is left to fail."""
    readings = []
    for thousands, point in _LOCALES:
        number = rf"^-?(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+)({point}\d+)?$"
        if pc.all(pc.match_substring_regex(text, number)).as_py():
            readings.append(pc.replace_substring(pc.replace_substring_regex(text, thousands, ""), ",", "."))
    return readings[0] if readings and all(map(readings[0].equals, readings)) else text


def read_times(table: Table, column: int | None, options: Options, role: str = "time") -> np.ndarray:
    """The times in a column: all NaN where there are none."""
    blank = np.ones(1, bool) if column is None else is_blank(table.columns[column])
    # Events without times have an empty `time`. Any other empty column is more likely a failed export.
    if column is None or (blank.all() and table.label(column) == repr(role)):
        table.how[role] = "none: the rows are taken in order"
        return np.full(len(table), np.nan)
    table.refuse(blank, f"the {role} is missing.")
    values = table.columns[column]
    clocks = clock_columns(table, column) if are_dates(values) else []
    for clock in clocks:
        values = (as_text(values) + " " + as_text(table.columns[clock])).str.strip()
    if values.dtype.kind == "M":
        times, form = _naive_utc(values), "dates"
    elif options.time_format:
        times = parse_formatted(to_arrow(as_text(values)), options.time_format)
        form = f"dates as {options.time_format}"
    elif (numbers := as_numbers(values)) is not None:
        times, form = _exact(table, values, numbers, role), "numbers"
        _refuse_cut_number(table, column, times)
    else:
        times, form = parse_dates(to_arrow(as_text(values).str.strip()), options.date_order, table.name)
    if times.dtype.kind == "M":
        unread = np.isnat(times)
        expected = "a date, or a plain number such as 1234 or 12.5" if unread.all() else f"one of its {form}"
        table.refuse(
            unread,
            f"the {role} in {table.label(column)} can't be read as {expected}. Correct it, set "
            "time_format or date_order, or name another column with columns.",
        )
    table.how[role] = form
    return times


def _naive_utc(values: pd.Series) -> np.ndarray:
    moments = pd.DatetimeIndex(values)
    return (moments.tz_convert(None) if moments.tz else moments).to_numpy()


def _exact(table: Table, values: pd.Series, numbers: np.ndarray, role: str) -> np.ndarray:
    """The numbers in a type that keeps distinct times apart."""
    if numbers.dtype.kind in "iu":
        if numbers.dtype == np.uint64:
            table.refuse(numbers >= 2**63, f"the {role} is too large.")
        return numbers.astype(np.int64, copy=False)
    table.refuse(~np.isfinite(numbers), f"the {role} is not a plain number, such as 1234 or 12.5.")
    if values.dtype.kind != "O":
        return numbers.astype(np.float64, copy=False)
    text = as_text(values)
    if text.str.len().max() <= _FLOAT_DIGITS + 1:
        return numbers
    spelled = text.str.replace(r"\.0*$|(\.\d*[1-9])0+$", r"\1", regex=True)
    merged = ~spelled.duplicated() & pd.Series(numbers).duplicated()
    if merged.any() and spelled.str.fullmatch(r"\d{9,10}(\.\d{1,9})?").all() and numbers.max() < 9e9:
        seconds = to_arrow(spelled).cast(pa.decimal128(19, 9))  # epochs with nanoseconds
        return (
            pc.multiply(seconds, pa.scalar(10**9, pa.decimal128(10)))
            .cast(pa.int64())
            .to_numpy()
            .view("M8[ns]")
        )
    table.refuse(merged, f"the {role} has too many digits to tell it from another. Use whole numbers.")
    return numbers


def _refuse_cut_number(table: Table, column: int, times: np.ndarray) -> None:
    """A download that stops inside the last epoch would make that link the first."""
    is_last = table.ends_mid_line and column == len(table.columns) - 1
    if (
        is_last
        and times.dtype.kind != "M"
        and len(times) > 2
        and times[:-1].min() > max(5 * times[-1], 10**6)
    ):
        where = table.locate(len(times) - 1)
        raise FetaflowError(
            f"{table.name}, {where}: the file seems cut short inside this time. If it is whole, end the line."
        )
