"""Search for the model, and weigh its mechanisms."""

from typing import Any

import fetaflow as ff
from fetaflow.pipeline import cache
from fetaflow.pipeline.model_job import ModelJob


def run(spec: str, **shared: Any) -> cache.Result:
    job = ModelJob(**shared)
    found = ff.search(job.history, job.holdout)
    # With dozens of numbers, it is only scored again under other orders of the ties, and gets no profiles.
    return job.result(
        found,
        reordered=found.model,
        mechanisms=found.mechanisms,
        candidates=found.candidates.rename(columns={"model": "formula"}),
    )
