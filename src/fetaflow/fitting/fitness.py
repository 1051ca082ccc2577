"""Each node's fitness, estimated together with the attachment curve and with ageing.

A node's weight is its fitness times A(degree), as in PAFit's joint model, times a trend by its arrival.
Fitness has a gamma prior with mean 1 and shape `strength`. frailty.py fits the rest at one strength, and
fitness_strength.py chooses it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
lazy from scipy.special import gammaincinv

from fetaflow.displayable import Summary
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.estimates import Estimates
from fetaflow.likelihood.choices import Choices
from fetaflow.models import Formula, Model, Term
from fetaflow.progress import shows_progress

from .classes import degree_classes
from .fitness_factors import TREND
from .fitness_spells import Spells, fitness_is_mirrored
from .fitness_strength import COLUMNS, Chosen, choose_prior
from .fits import Fit, fit_split, split
from .frailty import ATTRIBUTE, Z_95, Frailty, Peak, Prior

_SEPARABLE_WITHIN = 0.12
_CLOSELY = 1e-2  # twice the log-likelihood that a last step may gain


@dataclass(frozen=True, eq=False, repr=False)
class FitnessFit(Fit):
    """`fitness` lists the nodes from the fittest down. `curve` is A, which is about degree**`exponent`.

    `exponent_interval` is the 95% interval, or NaN if the fit did not converge. `separable` is False where
    there is none, or it reaches over 0.12 from the exponent: the data then can't tell degree's pull from
    fitness and age. `strengths` has the scores and the exponent at each prior strength tried. `model` takes
    the estimates to any history that it scores or grows, by node name; `history` has them as attributes.
    """

    fitness: pd.DataFrame
    curve: pd.DataFrame
    exponent: float
    strength: float
    strengths: pd.DataFrame
    history: History
    exponent_interval: tuple[float, float] = (math.nan, math.nan)
    separable: bool = True

    def __post_init__(self) -> None:
        # A later node has the prior's mean, and the trend as it ended.
        own = self.history.attributes
        unseen = {ATTRIBUTE: 1.0} | ({TREND: float(own[TREND][-1])} if TREND in own else {})
        object.__setattr__(self, "model", replace(self.model, estimates=Estimates(self.history, unseen)))

    def summary(self) -> Summary:
        """The model, its scores and the exponent, as text."""
        text = self.exponent_text()
        return Summary.of(self, f"{super().summary()}\n\nExponent\n{text}") if text else super().summary()

    def exponent_text(self) -> str:
        """Blank for a fit of 0.2.0, which judged neither its interval nor whether it is separable."""
        lower, upper = self.exponent_interval
        if math.isnan(lower) and self.separable:
            return ""
        interval = "not converged" if math.isnan(lower) else f"95% interval {lower:.3f} to {upper:.3f}"
        caveat = "" if self.separable else ": not separable from fitness and age"
        return f"{self.exponent:.3f} ({interval}){caveat}"

    def tables(self) -> dict[str, pd.DataFrame]:
        """Its rows of the result tables `fitness` and `fitness_curve`."""
        ranking = self.fitness.set_axis(self.fitness.index + 1).rename_axis("rank").reset_index()
        lower, upper = self.exponent_interval
        curve = self.curve.assign(
            exponent=self.exponent,
            exponent_lower=lower,
            exponent_upper=upper,
            separable=self.separable,
            strength=self.strength,
        )
        return {"fitness": ranking, "fitness_curve": curve}


@shows_progress("Fitting fitness")
def fit_fitness(
    history: History | Choices,
    holdout: float | None = None,
    strength: float | None = None,
    formula: str | None = None,
) -> FitnessFit:
    """Estimate each node's fitness and the attachment curve together, allowing for age and arrival.

    Fitness is relative to the nodes that arrived at about the same time. A node that the training links do
    not reach gets the prior's mean, 1. In a directed network, fitness is for being a target, and the curve
    goes by in-degree plus 1; where targets act, it is for being a source, by out-degree.

    Parameters
    ----------
    history : a history, or its choices.
    holdout : the last share of the scored links to keep from the fit, and to score on their own.
    strength : the prior's shape; by default, the likeliest, unless it forecasts the later training links
        badly. The interval of the exponent takes a given strength as known.
    formula : a product that multiplies fitness in place of the default ageing and trend by arrival, such as
        'age * category("field")', or "random" for nothing. Numbers left out are fitted. Factors of degree
        take the place of the curve.

    Raises
    ------
    FetaflowError : for a formula that is a sum, or goes by anything but degree, age, rank and attributes.
    """
    training, held_out = split(history, holdout)
    if strength is not None and not 0 < strength < np.inf:
        raise FetaflowError(f"strength must be a number above 0, not {strength!r}.")
    problem = Frailty(training, formula)
    chosen = (
        Chosen(Prior(strength), np.zeros(0), pd.DataFrame(columns=COLUMNS, dtype=float))
        if strength
        else choose_prior(training, formula)
    )
    strength, spells = chosen.prior.strength, problem.spells
    best = problem.climb(problem.start, chosen.prior, _CLOSELY)
    converged = best.converged and not np.isnan(chosen.exponents).any()
    ends = np.r_[chosen.exponents, best.exponent + Z_95 * best.exponent_error * np.array([-1, 1])]
    lower, upper = (float(ends.min()), float(ends.max())) if converged else (math.nan, math.nan)

    whole = held_out or training
    term, attributes = problem.term_and_attributes(best, whole)
    full = replace(
        whole.history, warmup=training.history.warmup, attributes={**whole.history.attributes, **attributes}
    )
    for name, values in attributes.items():
        training = training.with_attribute(name, values)
        held_out = held_out and held_out.with_attribute(name, values)
    found = fit_split(training, held_out, _model(term, full), converged=converged)
    # Each estimate counts for as much of a free number as the data, not the prior, decide.
    scores = found.scores.copy()
    scores.loc["overall", "aic"] += 2 * (
        best.free_numbers + np.sum(best.exposure / (best.exposure + strength))
    )
    degrees = np.unique([*degree_classes(spells.chosen_degree), spells.chosen_degree.max()])
    weights = np.exp(problem.by_degree.logs(problem.split(best.estimates.numbers)[0]))
    return FitnessFit(
        **found.fields() | {"scores": scores},
        fitness=_ranking(spells, best, full, strength),
        curve=pd.DataFrame({"degree": degrees, "weight": weights[degrees]}),
        exponent=best.exponent,
        strength=strength,
        strengths=chosen.table,
        history=full,
        exponent_interval=(lower, upper),
        separable=max(best.exponent - lower, upper - best.exponent) <= _SEPARABLE_WITHIN,
    )


def _model(term: Term, history: History) -> Model:
    own = Formula.of(term)
    if not history.directed:
        return Model.parse({"new": own, "inner": own})
    if fitness_is_mirrored(history):
        acting = "in_degree + random"
        return Model.parse({"new": acting, "new.in": own, "first": acting, "second": own})
    return Model.parse(
        {"new": own, "new.in": "out_degree + random", "first": "out_degree + random", "second": own}
    )


def _ranking(spells: Spells, best: Peak, history: History, strength: float) -> pd.DataFrame:
    unseen = (0, history.nodes - len(best.exposure))
    chosen, rate = np.pad(spells.times_chosen, unseen), np.pad(best.exposure, unseen) + strength
    counts, place = np.unique(chosen, return_inverse=True)
    lower, upper = (gammaincinv(counts + strength, share)[place] / rate for share in (0.025, 0.975))
    table = {"node": history.names, "fitness": (chosen + strength) / rate, "lower": lower, "upper": upper}
    return pd.DataFrame(table | {"times_chosen": chosen}).sort_values(
        "fitness", ascending=False, kind="stable", ignore_index=True
    )
