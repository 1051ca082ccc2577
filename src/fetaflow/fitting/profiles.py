"""The deviance along each shape number: the FETA paper's sweep of delta."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.errors import whole_number
from fetaflow.history import History
from fetaflow.likelihood.choices import Choices
from fetaflow.likelihood.probabilities import choice_table
from fetaflow.models import ModelSpec
from fetaflow.models.tables import ExtremeWeightsError
from fetaflow.progress import shows_progress

from .fits import Fit, fit
from .objective import Likelihood
from .optimiser import climb_from_near

_STANDARD_ERRORS = 4  # each way
_WIDEST = 1.0
_VALUES_AT_ONCE = 4
_TOLERANCE = 1e-2


@shows_progress("Profiling")
def profile(
    history: History | Choices,
    model: Fit | ModelSpec,
    points: int = 21,
    values: Sequence[float] | None = None,
) -> pd.DataFrame:
    """Sweep each fitted shape number, such as delta, refitting all the other numbers at each value.

    The deviance is that of the number's operation. It is missing where the refit did not converge.

    Parameters
    ----------
    history : a history, or its choices.
    model : a fit of this history, or a model to fit first.
    points : how many values to take, within four standard errors of the estimate.
    values : the values to take instead.
    """
    found = model if isinstance(model, Fit) else fit(history, model)
    whole_number("points", points, 2)
    rows = []
    for operation, peak in found.points.items():
        if not np.isfinite(found.scores.loc[operation, "deviance"]):
            continue
        likelihood = Likelihood(found.training, operation, found.asked.parts(operation))
        for place, shape in enumerate(likelihood.shapes, len(likelihood.terms)):
            key = likelihood.parts[likelihood.part_of[shape.term]].key
            label = (key, str(likelihood.named[shape.term]), shape.parameter.name)
            if not shape.is_plain:
                continue
            if values is not None:
                sweep = np.array([shape.to_fit_scale(value) for value in values])
            elif peak[shape.term] > 0:
                estimate = found.parameters[(found.parameters.iloc[:, :3] == list(label)).all(axis=1)].iloc[0]
                error = estimate["std_error"] / (estimate["estimate"] if shape.parameter.logarithmic else 1)
                sweep = peak[place] + np.fmin(_STANDARD_ERRORS * error, _WIDEST) * np.linspace(
                    -1, 1, int(points)
                )
                sweep = np.unique(sweep.clip(*(bound[place] for bound in likelihood.bounds())))
            else:
                continue
            deviances = zip(sweep, _deviances(likelihood, peak, place, sweep), strict=True)
            rows += [(*label, shape.from_fit_scale(x), deviance) for x, deviance in deviances]
    return pd.DataFrame(rows, columns=["operation", "term", "parameter", "value", "deviance"])


def _deviances(likelihood: Likelihood, peak: Array, place: int, sweep: Array) -> Array:
    """Outwards from the peak, so that each refit starts from its neighbour's."""
    likelihood.value(peak)  # every choice counts, whether or not a value of the sweep rules it out
    shapes = np.arange(len(likelihood.terms), len(peak))
    others, deviances = shapes[shapes != place], np.empty(len(sweep))
    outwards = np.argsort(np.abs(sweep - peak[place]))
    for side in (outwards[sweep[outwards] < peak[place]], outwards[sweep[outwards] >= peak[place]]):
        point = before = peak
        for step, index in enumerate(side):
            if step % _VALUES_AT_ONCE == 0 and likelihood.owner[place] not in likelihood.owner[others]:
                _replay_together(likelihood, peak, place, sweep[side[step : step + _VALUES_AT_ONCE]])
            start = _ahead(likelihood, before, point, place, sweep[index])
            found = climb_from_near(likelihood, start, others, _TOLERANCE)
            deviances[index] = -2 * found.value if found.converged or found.value == -np.inf else np.nan
            before, point = point, found.point if found.converged else point
    return deviances


def _ahead(likelihood: Likelihood, before: Array, point: Array, place: int, value: float) -> Array:
    """A start at this value. Coefficients follow a nearly straight ridge, so they go on as they went."""
    last_step, step = point[place] - before[place], value - point[place]
    if 2 * abs(last_step) > abs(step):
        follows = [False] * len(likelihood.terms) + [shape.is_coefficient for shape in likelihood.shapes]
        point = (point + follows * (point - before) * step / last_step).clip(*likelihood.bounds())
    return _with(point, place, value)


def _replay_together(likelihood: Likelihood, peak: Array, place: int, values: Array) -> None:
    """A term's only shape at a few values, which then share passes and threads."""
    likelihood.known = {}
    with suppress(ExtremeWeightsError):  # the climb gives such a value an infinite deviance
        terms = [likelihood.term_at(likelihood.owner[place], _with(peak, place, value)) for value in values]
        likelihood.known = choice_table(likelihood.choices, likelihood.operation, terms, often=True)


def _with(point: Array, place: int, value: float) -> Array:
    return np.where(np.arange(len(point)) == place, value, point)
