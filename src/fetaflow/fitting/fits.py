"""The maximum-likelihood fit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.displayable import DisplayableFit, Summary
from fetaflow.errors import FetaflowError, share
from fetaflow.history import History
from fetaflow.history.estimates import with_estimates
from fetaflow.history.holdout import holdout_start
from fetaflow.likelihood.choices import Choices, extract_choices
from fetaflow.likelihood.scores import score
from fetaflow.likelihood.timing import timed_term, timing_scores
from fetaflow.models import Formula, Model, ModelSpec
from fetaflow.storable import Storable

from .estimates import DIGITS, as_table, estimates, rounded
from .objective import Likelihood
from .optimiser import maximise

NOT_CONVERGED = "did not converge"


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Storable, DisplayableFit):
    """A fitted model.

    `scores` are those of the links that it was fitted to, and `holdout_scores` those of the links held out.
    `parameters` has a row for each fitted number, with its standard error and 95% interval.
    `converged` is False if an optimiser stopped short: `parameters` then notes the numbers that it left,
    and gives them no interval. It is None for a fit from a version that did not record it.
    """

    model: Model
    scores: pd.DataFrame
    holdout_scores: pd.DataFrame | None
    parameters: pd.DataFrame
    asked: Model  # with its numbers left out
    points: dict[str, Array] = field(repr=False)  # the peak of each operation's likelihood
    training: Choices = field(repr=False)
    held_out: Choices | None = field(repr=False)
    converged: bool | None = field(default=None, kw_only=True)

    @cached_property
    def glm(self) -> pd.DataFrame:
        """The FETA paper's GLM at the fitted shapes: weights free of any constraint, with p-values."""
        from .glm import glm_table

        return glm_table(self.training, self.model, self.asked)

    @cached_property
    def timing(self) -> pd.Series | None:
        """With a `rate`: the log-likelihood of who acts and when, beside that of one even rate."""
        term = timed_term(self.model, self.training.history)
        return None if term is None else timing_scores(self.training, term)

    @property
    def whole_history(self) -> History:
        """The history that it was made on, with the held-out links."""
        return replace((self.held_out or self.training).history, warmup=self.training.history.warmup)

    def fields(self) -> dict[str, Any]:
        """What a result that extends a fit is made from."""
        return {entry.name: getattr(self, entry.name) for entry in fields(Fit)}

    def summary(self) -> Summary:
        """The model, its estimates and its scores, as text. Its `as_latex()` gives a table for a paper."""
        sections = {
            "Warning": self.converged is False
            and f"The fit {NOT_CONVERGED}. Its numbers are where the optimiser stopped, not estimates.",
            "Model": str(self.model).replace("; ", "\n"),
            "Estimates": len(self.parameters) and self.parameters.to_string(index=False),
            "Scores": self.scores.to_string(),
            "Held-out scores": self.holdout_scores is not None and self.holdout_scores.to_string(),
        }
        return Summary.of(self, "\n\n".join(f"{title}\n{text}" for title, text in sections.items() if text))

    def __repr__(self) -> str:
        return f"<Fit{f' that {NOT_CONVERGED}' * (self.converged is False)}: {self.model}>"


def fit(history: History | Choices, model: ModelSpec, holdout: float | None = None) -> Fit:
    """Fit the numbers that a model leaves out, separately for each operation.

    Parameters
    ----------
    history : a history, or its choices.
    model : such as "pfp + singleton", or a mapping of operations to formulas.
    holdout : the last share of the scored links to keep from the fit, and to score on their own.

    Raises
    ------
    FetaflowError : for a bad formula, or a history or a share that leaves nothing to score.

    >>> import fetaflow as ff
    >>> history = ff.grow("0.7*degree + 0.3*random", nodes=20_000, outer={"new": 2}, seed=1)
    >>> weights = fit(history, {"new": "degree + random"}).parameters
    >>> weights["estimate"].round(1).tolist()
    [0.7, 0.3]
    """
    return fit_split(*split(with_estimates(history, model), holdout), Model.parse(model))


def fit_split(
    training: Choices,
    held_out: Choices | None,
    asked: Model,
    start: Model | None = None,
    sample: Choices | None = None,
    settled: Mapping[str, int] | None = None,
    converged: bool = True,
    robust: bool = True,
) -> Fit:
    """A search passes a start near the peak, a sample to fit on, and a count of the numbers it settled.

    A caller whose own optimiser stopped short passes `converged=False`, which then holds for every number.
    One that wants only the estimates passes `robust=False`, and saves most of the time.
    """
    timed_term(asked, training.history)  # refuses a rate that is out of place
    formulas: dict[str, Formula] = {}
    rows, points, fitted = [], {}, Counter(settled)
    stopped_short: list[str] = []  # the parts' keys
    for operation in asked.operations:
        if training.sets[operation].choices and any(
            part.formula.open_numbers for part in asked.parts(operation)
        ):
            likelihood = Likelihood(sample or training, operation, asked.parts(operation))
            peak = maximise(likelihood, likelihood.point_of(start.parts(operation)) if start else None)
            points[operation] = peak.point
            if not (peak.converged and converged):
                stopped_short += [part.key for part in likelihood.parts]
            fitted[operation] += sum(part.formula.open_numbers for part in likelihood.parts)
            point = rounded(likelihood, points[operation])
            formulas |= {part.key: part.formula for part in likelihood.parts_at(point, DIGITS)}
            rows += estimates(likelihood, point, asked.with_formulas(formulas), robust)
    best = asked.with_formulas(_stand_ins(training, asked, formulas) | formulas)
    holdout_scores = held_out and score(held_out, best, fitted={})
    parameters = _marked(as_table(rows), stopped_short)
    scores, converged = score(training, best, fitted), converged and not stopped_short
    return Fit(
        best, scores, holdout_scores, parameters, asked, points, training, held_out, converged=converged
    )


def _marked(parameters: pd.DataFrame, stopped_short: list[str]) -> pd.DataFrame:
    """Away from a peak, neither the errors nor the other notes mean anything."""
    if (rows := parameters["operation"].isin(stopped_short)).any():
        parameters.loc[rows, parameters.select_dtypes("number").columns.drop("estimate")] = float("nan")
        parameters.loc[rows, "note"] = NOT_CONVERGED
    return parameters


def _stand_ins(training: Choices, asked: Model, fitted: Mapping[str, Formula]) -> dict[str, Formula]:
    """An operation with no choices takes another's fit of the same formula, or else the starting values."""
    parts = {operation: asked.parts(operation) for operation in asked.operations}
    alike = {(p.formula, p.since): fitted[p.key] for own in parts.values() for p in own if p.key in fitted}
    found: dict[str, Formula] = {}
    for operation, own in parts.items():
        if not training.sets[operation].choices:
            likelihood = Likelihood(training, operation, own)
            starts = likelihood.parts_at(rounded(likelihood, likelihood.start()), DIGITS)
            found |= {
                p.key: alike.get((p.formula, p.since), s.formula) for p, s in zip(own, starts, strict=True)
            }
    return found


def split(history: History | Choices, holdout: float | None) -> tuple[Choices, Choices | None]:
    """The choices to fit, from a history cut short so that nothing later reaches them; and the rest."""
    if holdout is None or share("holdout", holdout) == 0:
        return scored_part(history, None), None
    full = history.history if isinstance(history, Choices) else history
    training = Choices(full.head(holdout_start(full, holdout)))
    if not training.count:
        extract_choices(history).require_some()
        raise FetaflowError(f"holdout={holdout} leaves no choice to fit: lower it.")
    return training, scored_part(history, holdout)


def scored_part(history: History | Choices, holdout: float | None) -> Choices:
    """All the choices after the warm-up, or only those held out."""
    if not holdout:
        whole = extract_choices(history)
        whole.require_some()
        return whole
    full = history.history if isinstance(history, Choices) else history
    later = Choices(replace(full, warmup=holdout_start(full, holdout)))
    if not later.count:
        raise FetaflowError(f"holdout={holdout} leaves no choice to score: raise it.")
    return later
