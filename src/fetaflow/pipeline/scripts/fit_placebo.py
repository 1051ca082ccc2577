"""Treat a placebo as the real history is treated: what a model gains there is no rule."""

from typing import Any

import pandas as pd

import fetaflow as ff
from fetaflow.fitting.fits import fit_split
from fetaflow.likelihood import Choices
from fetaflow.pipeline import cache
from fetaflow.pipeline.gains import compared, gains
from fetaflow.pipeline.model_job import Fitted
from fetaflow.pipeline.model_specs import FITNESS, SEARCHED, for_history
from fetaflow.pipeline.scripts.fit_model import FEWEST_TO_VALIDATE, STRENGTH_IF_FEWER
from fetaflow.pipeline.splitting import usable_split


def run(history: str, specs: list, seed: int, holdout: float, search: dict | None = None) -> cache.Result:
    """The value has each model's gains and mechanisms. `compare_models` adds the real ones."""
    placebo = ff.placebo(cache.load(history), seed)
    training, held_out, holdout = usable_split(placebo, holdout)
    scored = held_out or training
    found = [_fit(for_history(spec, placebo), placebo, training, holdout, search or {}) for spec in specs]
    models = {str(place): fitted for place, (fitted, _) in enumerate(found)}
    comparison = compared(scored, models | {"random": Fitted(ff.Model.parse("random"))})
    return cache.Result(
        [(gains(scored, comparison, str(place)), mechanisms) for place, (_, mechanisms) in enumerate(found)]
    )


def _fit(
    spec: Any, placebo: ff.History, training: Choices, holdout: float, search: dict
) -> tuple[Fitted, pd.DataFrame | None]:
    if spec == SEARCHED:
        found = ff.search(placebo, holdout, **search)
        return Fitted(found.model), found.mechanisms
    if spec == FITNESS:
        strength = STRENGTH_IF_FEWER if training.count < FEWEST_TO_VALIDATE else None
        fit = ff.fit_fitness(placebo, holdout=holdout, strength=strength)
        return Fitted(fit.model, fit.history.attributes), None
    model = ff.Model.parse(spec)
    return Fitted(model if model.is_fitted else fit_split(training, None, model, robust=False).model), None
