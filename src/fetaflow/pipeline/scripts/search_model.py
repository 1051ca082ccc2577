"""Search for the model, and weigh its mechanisms."""

from typing import Any

import fetaflow as ff
from fetaflow.pipeline import cache
from fetaflow.pipeline.trial import Trial


def run(spec: str, **shared: Any) -> cache.Result:
    trial = Trial(**shared)
    found = ff.search(trial.history, trial.holdout)
    # With dozens of numbers, it is only scored again under other orders of the ties, and gets no profiles.
    return trial.result(
        found,
        reordered=found.model,
        mechanisms=found.mechanisms,
        candidates=found.candidates.rename(columns={"model": "formula"}),
    )
