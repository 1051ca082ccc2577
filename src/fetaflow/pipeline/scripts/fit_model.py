"""Fit the numbers that a model leaves out, with the GLM and profiles; or each node's fitness."""

from typing import Any

import fetaflow as ff
from fetaflow.pipeline import cache
from fetaflow.pipeline.trial import Trial

FEWEST_TO_VALIDATE = 50
STRENGTH_IF_FEWER = 4.0


def run(spec: Any, **shared: Any) -> cache.Result:
    trial = Trial(**shared)
    if spec == "fitness":
        return _fit_fitness(trial)
    fit = ff.fit(trial.training, spec)
    tables = {} if trial.is_large else {"glm": fit.glm, "profiles": ff.profile(trial.training, fit)}
    return trial.result(fit, reordered=spec, **tables)


def _fit_fitness(trial: Trial) -> cache.Result:
    strength = STRENGTH_IF_FEWER if trial.training.count < FEWEST_TO_VALIDATE else None
    fit = ff.fit_fitness(trial.history, trial.holdout, strength)
    ranking = fit.fitness.set_axis(fit.fitness.index + 1).rename_axis("rank").reset_index()
    curve = fit.curve.assign(exponent=fit.exponent, strength=fit.strength)
    # The estimates belong to nodes by their order of arrival, which another order of the ties changes.
    return trial.result(fit, None, fit.history.attributes, fitness=ranking, fitness_curve=curve)
