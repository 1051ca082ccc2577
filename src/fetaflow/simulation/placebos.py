"""A history with no rule in it, and all of a real one's bookkeeping."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fetaflow.errors import whole_number
from fetaflow.history import History, prepare
from fetaflow.history.history import require_history
from fetaflow.models import Model
from fetaflow.progress import shows_progress

from .draft import copy_of
from .growth import generator
from .runner import Runner


@shows_progress("Drawing a placebo")
def placebo(history: History, seed: int = 0) -> History:
    """The history with every existing node drawn uniformly. Whatever a method finds in it is an artefact.

    It keeps the warm-up, the times, the acts' shapes, and the newcomers with their names and attributes.
    Its events are prepared as real ones are, so that they meet the same ordering.

    Parameters
    ----------
    history : a history.
    seed : the same seed gives the same placebo.

    >>> import fetaflow as ff
    >>> placebo(ff.grow("degree**2", nodes=1000, outer={"new": 1}, seed=1)).degrees().max() < 20
    np.True_
    """
    seed, draft = whole_number("seed", seed, 0), copy_of(require_history("history", history), history.warmup)
    drawn = Runner(draft, Model.parse("random"), generator(seed)).finish()
    if not history.rules.waits or history.warmup == len(history):
        return drawn
    events = replace(drawn, given_names=pd.RangeIndex(drawn.nodes)).to_frame()
    if not history.needs_groups():  # then a source that acts twice at one time can't be told from one act
        events = events.drop(columns="group", errors="ignore")
    rules = {name: getattr(history, name) for name in ("directed", "acts", "modes", "repeats", "ties")}
    present = "always" if history.founders else "linked"
    again = prepare(
        events, **rules, present=present, seed=seed, row_order=True, warmup={"links": history.warmup}
    )
    numbers = np.r_[again.names, np.setdiff1d(np.arange(history.founders), again.names)]
    attributes = {name: values[numbers] for name, values in history.attributes.items()}
    context = history.context.renumbered(numbers)
    return replace(
        again,
        given_names=history.names[numbers],
        attributes=attributes,
        reading=history.reading,
        context=context,
    )
