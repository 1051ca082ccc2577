"""Change over time as users ask for it: by default, in the rule that a search finds.

A formula that lacks one of the true rule's mechanisms drifts as the network grows, though the rule is fixed.
"""

from datetime import timedelta

import pandas as pd

from fetaflow import fitting
from fetaflow.errors import whole_number
from fetaflow.history import History
from fetaflow.likelihood import Choices
from fetaflow.models import ModelSpec
from fetaflow.progress import shows_progress

from .selection import search


@shows_progress("Fitting windows")
def windows(
    history: History | Choices,
    model: fitting.Fit | ModelSpec | None = None,
    count: int = 15,
    duration: str | float | timedelta | None = None,
) -> pd.DataFrame:
    """The model's estimates in `count` windows of equally many links, each overlapping the next by half.

    A row gives its window's first and last change and their times, and then the columns of `Fit.parameters`.

    Parameters
    ----------
    history : a history, or its choices.
    model : as for `change_points`.
    count : the number of windows.
    duration : make the windows equally long in time instead, such as "30 days". An empty one is left out.
    """
    count = whole_number("count", count, 1)
    return fitting.windows(history, search(history) if model is None else model, count, duration)


@shows_progress("Looking for changes")
def change_points(
    history: History | Choices, model: fitting.Fit | ModelSpec | None = None, most: int = 5
) -> fitting.ChangePoints:
    """Find the times at which the model's numbers change, and fit each period.

    The best split is made first. Each must gain more than BIC charges for its numbers and its place.
    Each period has at least 2% of the scored links.

    Parameters
    ----------
    history : a history, or its choices.
    model : one with numbers left out; or a fit, whose mixtures' weights and lone terms' shapes may then
        change. By default, the fit that `search` finds.
    most : the most change points to find.

    >>> import fetaflow as ff
    >>> history = ff.grow("degree; from 3000: random", nodes=6000, outer={"new": 2}, seed=1)
    >>> change_points(history).changes["time"].round(-2).tolist()
    [3000]
    """
    most = whole_number("most", most, 0)
    return fitting.change_points(history, search(history) if model is None else model, most)
