"""Dates as people write them, to naive UTC."""

import re
import warnings
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from fetaflow.errors import FetaflowError
from fetaflow.readers.table import from_arrow

_DAY = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d),?")
_CLOCK = (
    r"^(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d|60)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"[ \x{202f}]*(?:(?P<half>[AP])\.?M\.?)? *Z?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?)?$"
)
_MONTH = r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b"
_NAMED_MONTH = rf"(?i)^(\w+,? +)?(\d+\w*[ /.-]+)?{_MONTH}(.*\b\d{{4}}\b|[ /-]\d\d\b)"
# Whole values that are dates or times of day, for telling such a column from one of names.
_FIGURES = r"\d{4}[-/]\d\d?|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)"
DATE = rf"^({_FIGURES})(,?[ T].*)?$|{_NAMED_MONTH}"
TIME_OF_DAY = r"^(\d\d?:\d\d\S*( ?[AaPp][Mm])?|[AaPp][Mm]|[-+]\d\d:?\d\d|UTC)$"
_ORDERS = ("day-first", "month-first", "year-first")
_FIRST_YEAR_OF_LAST_CENTURY = 50


def parse_dates(text: pa.ChunkedArray, order: str | None, name: str) -> tuple[np.ndarray, str]:
    """The dates, with NaT for each that can't be read, and a description of their form."""
    for unit in ("us", "ns"):
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):
                text[:50].cast(pa.timestamp(unit, zone))  # A failing cast of the whole column is slow.
                return text.cast(pa.timestamp(unit, zone)).to_numpy(), "ISO dates"
    if pc.mean(pc.match_substring_regex(text[:1000], _NAMED_MONTH).cast(pa.int8())).as_py() > 0.5:
        return _with_month_names(text), "dates with month names"
    return _in_figures(text, order, name)


def parse_formatted(text: pa.ChunkedArray, time_format: str) -> np.ndarray:
    """The dates in a strptime format, with NaT for each that does not fit."""
    try:
        return _naive(pd.to_datetime(from_arrow(text), format=time_format, utc=True, errors="coerce"))
    except (ValueError, re.error) as error:
        raise FetaflowError(f"time_format {time_format!r} is not a strptime format: {error}") from None


def _naive(moments: pd.Series) -> np.ndarray:
    unit = "ns" if moments.dt.unit == "ns" else "us"
    return moments.dt.tz_localize(None).dt.as_unit(unit).to_numpy(copy=True)


def _distinct(text: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    encoded = text.combine_chunks().dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def _with_month_names(text: pa.ChunkedArray) -> np.ndarray:
    distinct, codes = _distinct(text)
    values = from_arrow(pc.replace_substring_regex(distinct, r" \(\w+\)$", ""))  # mail's -0700 (PDT)
    values = values.where(values.str.contains(re.sub(r"\((?!\?)", "(?:", _NAMED_MONTH)))
    with warnings.catch_warnings(action="ignore"):
        usual = guess_datetime_format(values.dropna().iloc[0]) or "mixed"
        moments = _naive(pd.to_datetime(values, format=usual, utc=True, errors="coerce"))
        rest = np.isnat(moments)  # The one format is fast; the few that differ are read one by one.
        moments[rest] = _naive(pd.to_datetime(values[rest], format="mixed", utc=True, errors="coerce"))
    return moments[codes]


def _in_figures(text: pa.ChunkedArray, order: str | None, name: str) -> tuple[np.ndarray, str]:
    """A million moments have few distinct days and clock times, so each half is parsed once."""
    text = pc.ascii_upper(text)
    for old, new in (("UTC", "Z"), ("GMT", "Z"), ("T", " ")):
        text = pc.replace_substring(text, old, new)
    spaced = pc.binary_join_element_wise(text, *(pa.scalar(end, text.type) for end in ("", " ")))
    halves = pc.split_pattern(spaced, " ", max_splits=1)
    days, day_codes = _distinct(pc.list_element(halves, 0))
    clocks, clock_codes = _distinct(pc.list_element(halves, 1))
    midnights, form = _days(days.to_pylist(), order, name)
    since_midnight = _clocks(pc.utf8_trim_whitespace(clocks))
    return midnights[day_codes] + since_midnight[clock_codes], form


def _days(days: list[str], order: str | None, name: str) -> tuple[np.ndarray, str]:
    matches = [_DAY.fullmatch(day) for day in days]
    short = [match for match in matches if match and not match[1]]
    # Only 21-03-15 is commonly written with its year first.
    could_lead = any(match[5] == "-" and len(match[7]) == 2 for match in short)
    orders = [order] if order else _ORDERS if could_lead else _ORDERS[:2]
    readings = {each: np.array([_day(match, each) for match in matches], "M8[D]") for each in orders}
    failures = {each: np.isnat(reading).sum() for each, reading in readings.items()}
    best, *rivals = [each for each in orders if failures[each] == min(failures.values())]
    for rival in rivals if failures[best] == 0 else ():
        for index in np.flatnonzero(readings[best] != readings[rival])[:1]:
            raise FetaflowError(
                f"{name}: the dates fit both {best} and {rival} order: {days[index]} could be "
                f"{readings[best][index]} or {readings[rival][index]}. "
                f"Set date_order to {' or '.join([best, *rivals])}."
            )
    return readings[best], f"{best if short else 'year-first'} dates"


def _day(match: re.Match[str] | None, order: str) -> date | None:
    if match is None:
        return None
    if match[1]:
        year, month, day = match[1], match[2], match[3] or "1"
    else:
        first, second, third = match[4], match[6], match[7]
        year, month, day = {
            "day-first": (third, second, first),
            "month-first": (third, first, second),
            "year-first": (first, second, third),
        }[order]
    century = 0 if len(year) == 4 else 1900 if int(year) >= _FIRST_YEAR_OF_LAST_CENTURY else 2000
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _clocks(clocks: pa.Array) -> np.ndarray:
    """Time since midnight UTC; none at all is midnight."""
    parts = pc.extract_regex(clocks, _CLOCK)

    def number(field: str) -> np.ndarray:
        digits = pc.struct_field(parts, field).fill_null("")
        padded = pc.utf8_rpad(digits, 9, "0") if field == "fraction" else pc.utf8_lpad(digits, 1, "0")
        return padded.cast(pa.int64()).to_numpy()

    def says(field: str, value: str) -> np.ndarray:
        return pc.equal(pc.struct_field(parts, field), value).fill_null(False).to_numpy(zero_copy_only=False)

    hour, afternoon = number("hour"), says("half", "P")
    twelve_hour = afternoon | says("half", "A")
    unread = pc.and_(parts.is_null(), pc.not_equal(clocks, "")).to_numpy(zero_copy_only=False)
    unread = unread | (hour > np.where(twelve_hour, 12, 24))
    hour = np.where(twelve_hour, hour % 12 + 12 * afternoon, hour)
    zone = np.where(says("sign", "-"), -1, 1) * (60 * number("hours") + number("minutes"))
    nanoseconds = (60 * (60 * hour + number("minute") - zone) + number("second")) * 10**9 + number("fraction")
    spans = nanoseconds.astype("m8[ns]")
    spans[unread] = np.timedelta64("NaT", "ns")
    return spans if (nanoseconds % 1000).any() else spans.astype("m8[us]")
