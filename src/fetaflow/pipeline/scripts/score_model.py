"""The likelihood of a model whose numbers are all given."""

from typing import Any

import fetaflow as ff
from fetaflow.pipeline import cache
from fetaflow.pipeline.model_job import ModelJob


def run(spec: Any, **shared: Any) -> cache.Result:
    job = ModelJob(**shared)
    return job.result(ff.fit(job.training, spec), reordered=spec)
