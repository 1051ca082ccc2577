"""The likelihood of a model whose numbers are all given."""

from typing import Any

import pandas as pd

import fetaflow as ff
from fetaflow.models import Model
from fetaflow.pipeline import cache


def run(choices: str, spec: Any) -> cache.Result:
    model = Model.parse(spec)
    return cache.Result(model, {"scores": score_rows(ff.evaluate(cache.load(choices), model), model)})


def score_rows(scores: pd.DataFrame, model: Model) -> pd.DataFrame:
    rows = scores.reset_index()
    rows.insert(1, "formula", rows.operation.map(model.describe() | {"overall": str(model)}))
    return rows
