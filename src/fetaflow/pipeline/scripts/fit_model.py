"""Fit the numbers that a model leaves out, with the GLM and a profile for each shape number."""

from typing import Any

import fetaflow as ff
from fetaflow.pipeline import cache
from fetaflow.pipeline.scripts.score_model import score_rows


def run(choices: str, spec: Any) -> cache.Result:
    observed = cache.load(choices)
    fit = ff.fit(observed, spec)
    tables = {
        "scores": score_rows(fit.scores, fit.model),
        "parameters": fit.parameters,
        "glm": fit.glm,
        "profiles": ff.profile(observed, fit),
    }
    return cache.Result(fit.model, tables)
