"""Events while they are being prepared, with an account of what is dropped."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.errors import FetaflowError

from .history import link_keys

_COLUMNS = ("source", "target", "time", "last_seen", "group", "removes")


@dataclass
class Rows:
    """Columns as arrays. `source` and `target` index `names`, and `group` is a hash of the group's name."""

    names: pd.Index
    source: Array
    target: Array
    time: Array | None
    last_seen: Array | None
    group: Array | None
    removes: Array | None
    directed: bool
    both_ways: float = 0.0
    dropped: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, events: pd.DataFrame, directed: bool) -> "Rows":
        if events.empty:
            raise FetaflowError("There are no links to prepare: the table of events is empty.")
        ends, names = pd.factorize(pd.concat([events["source"], events["target"]], ignore_index=True))
        source, target = ends.astype(np.int32).reshape(2, -1)
        time, last_seen = (
            events[name].to_numpy(copy=True) if name in events and events[name].notna().any() else None
            for name in ("time", "last_seen")
        )
        group = removes = None
        if "group" in events:
            codes, groups = pd.factorize(events["group"])
            group = np.append(hash_names(groups), np.uint64(0))[codes]
        if "action" in events:
            removes = (events["action"] == "remove").to_numpy(np.bool_, copy=True)
        return cls(
            names, source, target, time, last_seen, group, removes if np.any(removes) else None, directed
        )

    def __len__(self) -> int:
        return len(self.source)

    def keys(self) -> Array:
        return link_keys(self.source, self.target, self.directed)

    def take(self, chosen: Array) -> None:
        """Reorder, or select, every column."""
        for name in _COLUMNS:
            if (column := getattr(self, name)) is not None:
                setattr(self, name, column[chosen])

    def keep(self, chosen: Array, reason: str) -> None:
        """Take the rows that a mask or a list of positions gives, and count the rest as dropped."""
        if chosen.dtype == np.bool_:
            if chosen.all():
                return
            chosen = np.flatnonzero(chosen)
        if lost := len(self) - len(chosen):
            self.dropped[reason] = self.dropped.get(reason, 0) + lost
        if not len(chosen):
            reasons = ", ".join(f"{name}: {count:,}" for name, count in self.dropped.items())
            raise FetaflowError(
                f"No link is left after preparation ({reasons}). Check the file and the rules."
            )
        self.take(chosen)


def hash_names(names: pd.Index) -> Array:
    """Hashes of the names as text, so that a file and a table of numbers agree."""
    return pd.util.hash_array(names.astype(str).to_numpy(object), categorize=False)
