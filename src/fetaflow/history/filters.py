"""The filters that come before everything else."""

from typing import Any

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.errors import FetaflowError
from fetaflow.readers import parse_duration, parse_time

from .rows import Rows


def times_for(setting: str, time: Array | None) -> pd.Series:
    if time is None:
        raise FetaflowError(
            f"{setting} needs times, and these links have none. Leave it out, or read a time column."
        )
    return pd.Series(time, copy=False)


def keep_window(rows: Rows, start: Any, end: Any) -> None:
    time = times_for("A time window", rows.time)
    low = time.min() if start is None else parse_time(start, time)
    high = time.max() if end is None else parse_time(end, time)
    rows.keep(time.between(low, high).to_numpy(), "outside the time window")


def keep_small_groups(rows: Rows, largest: int) -> None:
    if rows.group is None:
        return
    members = pd.DataFrame({"group": np.tile(rows.group, 2), "node": np.r_[rows.source, rows.target]})
    sizes = members.drop_duplicates()["group"].value_counts()
    too_large = sizes.index[sizes > largest].drop(0, errors="ignore")  # 0 marks links outside any group
    rows.keep(~np.isin(rows.group, too_large), "group too large")


def keep_seen_within(rows: Rows, duration: Any) -> None:
    """A link's last sighting is the latest of all its rows, so its earliest row stays with it."""
    seen = times_for("seen_within", rows.time)
    if rows.last_seen is not None:
        seen = pd.Series(rows.last_seen).fillna(seen)
    latest = seen.groupby(rows.keys(), sort=False).transform("max")
    rows.keep((latest >= seen.max() - parse_duration(duration, seen)).to_numpy(), "not seen lately")
