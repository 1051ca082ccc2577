"""The maximum-likelihood fit."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.errors import FetaflowError, share
from fetaflow.history import History
from fetaflow.models import Formula, Model, ModelSpec

from .choices import Choices, extract_choices
from .estimates import COLUMNS, DIGITS, estimates, rounded
from .likelihood import Likelihood
from .optimiser import maximise
from .scores import score


class Summary(str):
    """Text that a prompt or a notebook shows as it is."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted model.

    `scores` are those of the links that it was fitted to, and `holdout_scores` those of the links held out.
    `parameters` has a row for each fitted number, with its standard error and 95% interval.
    """

    model: Model
    scores: pd.DataFrame
    holdout_scores: pd.DataFrame | None
    parameters: pd.DataFrame
    asked: Model  # with its numbers left out
    points: dict[str, Array] = field(repr=False)  # the peak of each operation's likelihood
    training: Choices = field(repr=False)

    @cached_property
    def glm(self) -> pd.DataFrame:
        """The FETA paper's GLM at the fitted shapes: weights free of any constraint, with p-values."""
        from .glm import glm_table

        return glm_table(self.training, self.model, self.asked)

    def summary(self) -> Summary:
        """The model, its estimates and its scores, as text."""
        sections = {
            "Model": str(self.model).replace("; ", "\n"),
            "Estimates": len(self.parameters) and self.parameters.to_string(index=False),
            "Scores": self.scores.to_string(),
            "Held-out scores": self.holdout_scores is not None and self.holdout_scores.to_string(),
        }
        return Summary("\n\n".join(f"{title}\n{text}" for title, text in sections.items() if text))

    def __repr__(self) -> str:
        return f"<Fit: {self.model}>"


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
    asked = Model.parse(model)
    training, held_out = split(history, holdout)
    formulas: dict[str, Formula] = {}
    rows, points, fitted = [], {}, {}
    for operation in asked.operations:
        if any(part.formula.open_numbers for part in asked.parts(operation)):
            likelihood = Likelihood(training, operation, asked.parts(operation))
            if likelihood.sets.choices:
                points[operation] = maximise(likelihood)
                fitted[operation] = sum(part.formula.open_numbers for part in likelihood.parts)
            point = rounded(likelihood, points.get(operation, likelihood.start()))
            rows += estimates(likelihood, point)
            formulas |= {part.key: part.formula for part in likelihood.parts_at(point, DIGITS)}
    best = asked.with_formulas(formulas)
    holdout_scores = held_out and score(held_out, best, fitted={})
    parameters = pd.DataFrame(rows, columns=COLUMNS)
    return Fit(best, score(training, best, fitted), holdout_scores, parameters, asked, points, training)


def split(history: History | Choices, holdout: float | None) -> tuple[Choices, Choices | None]:
    """The choices to fit, from a history cut short so that nothing later can reach them, and those held out."""
    whole = extract_choices(history)
    whole.require_some()
    if holdout is None or share("holdout", holdout) == 0:
        return whole, None
    full = whole.history
    cut = len(full) - round(holdout * (len(full) - full.warmup))
    halves = Choices(full.head(cut)), Choices(replace(full, warmup=cut))
    if not all(half.count for half in halves):
        side = "score" if halves[0].count else "fit"
        raise FetaflowError(
            f"holdout={holdout} of {len(full) - full.warmup:,} scored links leaves nothing to {side}."
        )
    return halves
