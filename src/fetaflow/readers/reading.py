"""Edge lists to events."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def read(source: Any) -> pd.DataFrame:
    """Read an edge list."""
    if not isinstance(source, str | Path):
        return as_events(source)
    is_csv = ".csv" in Path(source).suffixes
    table = pd.read_csv(
        source, sep="," if is_csv else r"\s+", header=None, dtype=str, na_filter=False, comment="%"
    )
    if table.iloc[0, 0].lower() == "source":
        table = table.iloc[1:].reset_index(drop=True)
    events = pd.DataFrame({"source": table[0], "target": table[1], "time": np.nan})
    if table.shape[1] > 2:
        times = table.iloc[:, -1]
        dated = "/" in times[0]
        events["time"] = pd.to_datetime(times, format="%m/%d/%y %I:%M %p") if dated else pd.to_numeric(times)
    events.attrs["reading"] = {"rows": len(events), "dropped": {}, "how": {"layout": "edge list"}}
    return events


def as_events(source: Any) -> pd.DataFrame:
    """The events in a table or a NetworkX graph."""
    if not isinstance(source, pd.DataFrame):
        import networkx as nx

        source = nx.to_pandas_edgelist(source)
    return source if "time" in source else source.assign(time=np.nan)
