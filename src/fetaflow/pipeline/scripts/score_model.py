"""The likelihood of a model whose numbers are all given."""

from typing import Any

import fetaflow as ff
from fetaflow.pipeline import cache
from fetaflow.pipeline.trial import Trial


def run(spec: Any, **shared: Any) -> cache.Result:
    trial = Trial(**shared)
    return trial.result(ff.fit(trial.training, spec), reordered=spec)
