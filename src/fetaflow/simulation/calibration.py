"""Observed against expected choices, by the chosen node's degree and by how lately it was linked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fetaflow.history import History
from fetaflow.history.estimates import with_estimates
from fetaflow.history.history import require_history
from fetaflow.history.holdout import holdout_start
from fetaflow.likelihood import Choices
from fetaflow.likelihood.mixing import model_mixture
from fetaflow.likelihood.slots import order_shares
from fetaflow.models import Model, ModelSpec
from fetaflow.models.model import OPERATIONS
from fetaflow.progress import shows_progress

from .growth import generator
from .probing import prober

_DRAWS = 300_000  # at least, over all the changes
_PYTHON_DRAWS = 10_000  # under a component of pairs in Python, where each takes a pass over the nodes
_MEASURES = ("degree", "recency")


@shows_progress("Calibrating")
def calibration(
    history: History, model: ModelSpec, holdout: float | None = None, seed: int = 0
) -> pd.DataFrame:
    """Count the chosen nodes in doubling ranges of degree, and of changes since their last link.

    `expected` is the mean over draws from the model, each made on the true network as it stood before a real
    change.

    Parameters
    ----------
    history : a history.
    model : a model with all its numbers, such as a fit's.
    holdout : count only this last share of the scored links.
    seed : for the draws.
    """
    first = holdout_start(history, holdout) if holdout else require_history("history", history).warmup
    choices, model = Choices(replace(with_estimates(history, model), warmup=first)), Model.parse(model)
    runner = prober(choices, model, generator(seed))
    draws = min(-(-(_DRAWS if runner.is_compiled else _PYTHON_DRAWS) // max(choices.count, 1)), 1000)
    shares = np.ones((4, len(history)), np.float32)
    for operation, sets in choices.sets.items():
        if len(sets.size) == 4 and sets.choices:  # an undirected link counts in each order, by its share
            own = order_shares(model_mixture(choices, operation, model.parts(operation)))
            shares[:, sets.rows] = np.where(
                own.any(axis=0), own, sets.present / sets.present[2:].sum(axis=0).clip(min=1)
            )
    tally = runner.count_draws(draws, shares)
    rows = [
        (operation, measure, *_doubling_range(place), int(observed), drawn / draws)
        for operation, own in zip(OPERATIONS, tally, strict=True)
        for measure, counts in zip(_MEASURES, own, strict=True)
        for place, (observed, drawn) in enumerate(counts)
        if observed or drawn
    ]
    return pd.DataFrame(rows, columns=["operation", "measure", "low", "high", "observed", "expected"])


def _doubling_range(place: int) -> tuple[int, int]:
    """
    >>> [_doubling_range(place) for place in range(5)]
    [(0, 0), (1, 1), (2, 2), (3, 4), (5, 8)]
    """
    high = 2**place // 2
    return high // 2 + 1 if place else 0, high
