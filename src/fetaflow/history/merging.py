"""Where times are coarse and acts have no ids, a node's acts at one time can't be told from one."""

import numpy as np

from fetaflow.compiled.events import FIRST

from .history import History

MANY_MERGED = 0.15  # from here on, a planted exponent of 0.5 comes out over a tenth too low
_ROWS_TO_JUDGE_BY = 200_000


def merged_share(history: History) -> float:
    """About the share of existing nodes' acts that stand for several.

    An act's node would act again within its time about as often as it acted at the time before.
    """
    if history.acts not in ("source", "target") or history.time is None:
        return 0.0
    first = max(history.warmup, len(history) - _ROWS_TO_JUDGE_BY)
    rows = first + np.flatnonzero(history.starts_act[first:])
    times = np.unique(history.time[rows], return_inverse=True)[1]
    acts = times << 32 | getattr(history, history.acts)[rows]
    judged = (history.roles[rows] & FIRST != 0) & (times > 0)
    if not judged.any() or len(np.unique(acts)) < len(acts):  # then ids keep a node's acts apart
        return 0.0
    sizes = np.bincount(times)
    # The time's other acts, over the earlier time's.
    room = np.r_[0, (sizes[1:] - 1) / sizes[:-1]].clip(max=1)
    return float((np.isin(acts - (1 << 32), acts) * room[times])[judged].mean())
