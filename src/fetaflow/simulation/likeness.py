"""Grown networks beside the real one: by the miss, and by statistics that no model is aimed at."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from fetaflow.history import History
from fetaflow.models import Model
from fetaflow.progress import shows_progress
from fetaflow.statistics import summarize
from fetaflow.statistics.misses import MISSED, ks_distance, miss, relative_errors
from fetaflow.statistics.structure import adjacency, core_numbers, mean_path_length

from .growth import grow

_REPLICATES = 5
_OTHERS = ("mean_clustering", "ks", "mean_core", "max_core", "mean_path_length")


@shows_progress("Growing")
def likeness(real: History, models: Mapping[str, Model]) -> pd.DataFrame:
    """A row for the real network, and one for the mean of each model's replays of it."""
    degrees = np.bincount(real.degrees())
    truth = _measured(real, degrees)
    rows = {"real": {"miss": 0.0, **truth}}
    for name, model in models.items():
        grown = pd.DataFrame(
            [_measured(grow(model, like=real, seed=seed), degrees) for seed in range(_REPLICATES)]
        )
        rows[name] = {"miss": miss(relative_errors(truth, grown)), **grown.mean()}
    table = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=["miss", *MISSED, *_OTHERS])
    return table.reset_index(names="network")


def _measured(history: History, real_degrees: np.ndarray) -> pd.Series:
    linked = adjacency(history)
    cores = core_numbers(linked)
    others = {
        "ks": ks_distance(np.bincount(history.degrees()), real_degrees),
        "mean_core": cores.mean(),
        "max_core": cores.max(),
        "mean_path_length": mean_path_length(linked),
    }
    return pd.Series(summarize(history).to_dict() | others)
