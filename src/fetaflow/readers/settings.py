"""A user's times and durations, in the terms of a time column."""

import math
import re
from datetime import date, timedelta
from numbers import Real
from typing import Any

import pandas as pd

from fetaflow.errors import FetaflowError

_ISO_START = re.compile(r"\d{4}(-\d\d?(-\d\d?\b|-\d\dT|$)|$)")
_WITH_UNIT = re.compile(r"[\d.]+\s*[a-zA-Z]")
_WEEKS = re.compile(r"\s*weeks?\b")
# Ticks per second of an epoch whose latest value lies between 1973 and 2103.
_EPOCH_TICKS = (1, 10**3, 10**6, 10**9)
_EPOCH_SECONDS = (10**8, 42 * 10**8)


def parse_time(value: Any, like: pd.Series) -> Any:
    """Turn a number, or an ISO date, into a value that compares with the times in `like`.

    >>> parse_time("2004-05-01", pd.Series([1082008561]))
    1083369600
    """
    _require_times(value, like)
    number = _number(value)
    if like.dtype.kind != "M" and number is not None:
        return number
    moment = _moment(value)
    if like.dtype.kind == "M":
        return moment
    return moment.as_unit("ns").value * _ticks_per_second(value, like) // 10**9


def parse_duration(value: Any, like: pd.Series) -> Any:
    """Turn a number in the unit of `like`, or text such as "60 days", into a difference of its times.

    >>> parse_duration("2 days", pd.Series([1082008561]))
    172800
    """
    _require_times(value, like)
    number = _number(value)
    if number is not None and number < 0:
        raise FetaflowError(f"A duration can't be negative, but got {value!r}.")
    if like.dtype.kind != "M" and number is not None:
        return number
    span = pd.Timedelta(0) if number == 0 else _span(value)
    if like.dtype.kind == "M":
        return span
    ticks, rest = divmod(span.as_unit("ns").value * _ticks_per_second(value, like), 10**9)
    return ticks + rest / 10**9 if rest else ticks


def _require_times(value: Any, like: pd.Series) -> None:
    if len(like) and like.isna().all():
        raise FetaflowError(f"The setting {value!r} needs times, and these events have none.")


def _number(value: Any) -> Any:
    """The finite number that `value` is or spells, or None."""
    if isinstance(value, str):
        value = pd.to_numeric(value, errors="coerce")
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return value.item() if hasattr(value, "item") else value
    return None


def _moment(value: Any) -> pd.Timestamp:
    # Only ISO dates: 01/02/2004 means different days to different people.
    if isinstance(value, date) or _ISO_START.match(str(value)):
        moment = pd.to_datetime(str(value), utc=True, errors="coerce")
        if moment is not pd.NaT:
            return moment.tz_localize(None)
    raise FetaflowError(f"Can't read {value!r} as a time. Write a date as 2004-05-01 or 2004-05-01 14:30.")


def _span(value: Any) -> pd.Timedelta:
    if isinstance(value, timedelta) or _WITH_UNIT.match(str(value)):
        span = pd.to_timedelta(_WEEKS.sub("W", str(value)), errors="coerce")
        if span is not pd.NaT and span >= pd.Timedelta(0):
            return span
    raise FetaflowError(
        f"Can't read {value!r} as a duration. Give it a unit, such as '60 days', '12 hours' or '30 minutes'."
    )


def _ticks_per_second(value: Any, like: pd.Series) -> int:
    latest = like.max()
    for ticks in _EPOCH_TICKS:
        if _EPOCH_SECONDS[0] * ticks <= latest < _EPOCH_SECONDS[1] * ticks:
            return ticks
    raise FetaflowError(
        f"Can't compare {value!r} with these times: they are plain numbers, from {like.min()} to {latest}. "
        "Give a number in the same unit."
    )
