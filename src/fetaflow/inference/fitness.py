"""Each node's fitness, estimated together with the attachment curve.

A node's weight is its fitness times A(degree), as in PAFit's joint model. Fitness has a gamma prior with
mean 1 and shape `strength`. Given the totals of the choice sets, fitness can be integrated out, which leaves
a concave problem in A; the fit alternates between that and the totals.
"""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fetaflow.engine.codes import REMOVE, Array
from fetaflow.engine.exposure import exposures
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.models import Factor, Formula, Model, Term

from .choices import Choices
from .classes import degree_classes
from .fitting import Fit, fit_split, split
from .replays import weights_and_totals

ATTRIBUTE = "estimated_fitness"
_STRENGTHS = (1024.0, 64.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.25)
_VALIDATION_SHARE = 0.2
_CURVE_SPREAD = 0.05  # the prior's standard deviation for log A about a power law, in each range of degree
_MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False, repr=False)
class FitnessFit(Fit):
    """`fitness` lists the nodes from the fittest down. `curve` is A, which is about degree**`exponent`.

    `strengths` has the validation score of each prior strength tried, and `strength` is the best. `history`
    carries the estimates as the attribute that `model` uses: pass it as `like` to grow from the fit.
    """

    fitness: pd.DataFrame
    curve: pd.DataFrame
    exponent: float
    strength: float
    strengths: pd.DataFrame
    history: History


def fit_fitness(
    history: History | Choices, holdout: float | None = None, strength: float | None = None
) -> FitnessFit:
    """Estimate each node's fitness and the attachment curve together.

    The prior's `strength` is chosen on the last fifth of the training links, unless given. A node that the
    training links do not reach gets the prior's mean, 1. In a directed network, fitness is for being a
    target, and the curve goes by in-degree plus 1.
    """
    training, held_out = split(history, holdout)
    if strength is not None and not 0 < strength < np.inf:
        raise FetaflowError(f"strength must be a number above 0, not {strength!r}.")
    strengths = pd.DataFrame({"strength": [], "log_likelihood": []}) if strength else _validate(training)
    strength = strength or float(strengths["strength"][strengths["log_likelihood"].idxmax()])
    joint = _Joint(training)
    joint.climb(strength)
    full = (held_out or training).history
    values = np.r_[joint.fitness, np.ones(full.nodes - len(joint.fitness))]
    full = replace(full, warmup=training.history.warmup, attributes={**full.attributes, ATTRIBUTE: values})
    found = fit_split(
        _with_fitness(training, values), held_out and _with_fitness(held_out, values), joint.model()
    )
    # Each estimate counts for as much of a free number as the data, not the prior, decide.
    scores = found.scores.copy()
    scores.loc["overall", "aic"] += 2 * (1 + np.sum(joint.exposure / (joint.exposure + strength)))
    degrees = np.unique(np.r_[joint.starts, joint.chosen_degree.max()])
    curve = pd.DataFrame(
        {"degree": degrees, "weight": np.exp(joint.features(degrees)[:, 1:] @ joint.numbers[1:])}
    )
    return FitnessFit(
        **found.fields() | {"scores": scores},
        fitness=_ranking(joint, full, strength),
        curve=curve,
        exponent=float(joint.numbers[1]),
        strength=strength,
        strengths=strengths,
        history=full,
    )


def _validate(training: Choices) -> pd.DataFrame:
    earlier, later = split(training, _VALIDATION_SHARE)
    assert later is not None
    joint, scores = _Joint(earlier), []
    for strength in _STRENGTHS:
        joint.climb(strength, tolerance=1e-3)
        values = np.r_[joint.fitness, np.ones(later.history.nodes - len(joint.fitness))]
        scores.append(_rates(_with_fitness(later, values), joint.term())[1])
        if len(scores) > 2 and scores[-1] < scores[-2] < scores[-3]:
            break
    return pd.DataFrame({"strength": _STRENGTHS[: len(scores)], "log_likelihood": scores})


def _with_fitness(choices: Choices, fitness: Array) -> Choices:
    changed = copy(choices)
    changed.population = replace(
        choices.population, attributes={**choices.population.attributes, ATTRIBUTE: fitness}
    )
    return changed


def _modelled(choices: Choices, operation: str) -> Array:
    """Which of an operation's changes the term is for: not those whose existing node is a directed source."""
    return ~(choices.changes.turned[choices.sets[operation].rows] & choices.history.directed)


def _rates(choices: Choices, term: Term) -> tuple[Array, float]:
    """Each change's 1 / total, as `exposures` takes them; and the log-likelihood."""
    rates, value = np.zeros((3, len(choices.history))), 0.0
    for operation in ("new", "inner"):
        if not (kept := _modelled(choices, operation)).any():
            continue
        slots = [
            (weight[kept], total[kept]) for weight, total in weights_and_totals(choices, operation, term)
        ]
        rows = choices.sets[operation].rows[kept]
        if len(slots) < 4:
            rates[1, rows] = 1 / slots[-1][1]
            value += np.log(slots[-1][0] / slots[-1][1]).sum()
        else:
            (source, first), (target, _), (_, by_source), (_, by_target) = slots
            either = 1 / by_source + 1 / by_target
            rates[:, rows] = 1 / first, 1 / by_source**2 / either, 1 / by_target**2 / either
            value += np.log(source * target / first * either).sum()
    return rates, float(value)


class _Joint:
    """The estimates so far. `numbers` are log A's level, its slope, and its offset in each range."""

    def __init__(self, choices: Choices) -> None:
        self.choices, history, changes = choices, choices.history, choices.changes
        self.shift = int(history.directed or REMOVE in history.operation)  # where a degree can be 0
        ends = np.stack([changes.source, changes.target])
        counts = (
            np.stack([changes.turned, ~changes.turned]) if history.directed else np.ones(ends.shape, bool)
        )
        steps = (counts * np.where(history.operation == REMOVE, -1, 1)).T.ravel()
        before = (pd.Series(steps).groupby(ends.T.ravel()).cumsum().to_numpy() - steps).reshape(-1, 2).T
        chosen = np.zeros(ends.shape, bool)
        for operation in ("new", "inner"):
            rows = choices.sets[operation].rows[_modelled(choices, operation)]
            chosen[1, rows], chosen[0, rows] = True, operation == "inner" and not history.directed
        if not chosen.any():
            raise FetaflowError(
                "No link after the warm-up chooses an existing target, so no fitness can be estimated."
            )
        # A spell is a node at one degree, from one change of it to the next.
        self.node = np.r_[ends.ravel(), np.arange(history.nodes)]
        self.degree = np.r_[before.ravel(), np.bincount(ends.T.ravel(), steps, history.nodes).astype(int)]
        self.chosen_degree = before[chosen]
        self.times_chosen = np.bincount(ends[chosen], minlength=history.nodes)
        self.starts = np.array(degree_classes(self.chosen_degree))
        self.numbers = np.r_[0.0, 1.0, np.zeros(len(self.starts))]
        self.fitness, self.exposure = np.ones(history.nodes), np.zeros(history.nodes)

    def features(self, degrees: Array) -> Array:
        ranges = np.maximum(np.searchsorted(self.starts, degrees, side="right") - 1, 0)
        return np.c_[
            np.ones(len(degrees)),
            np.log(np.maximum(degrees + self.shift, 1)),
            np.eye(len(self.starts))[ranges],
        ]

    def term(self) -> Term:
        way = "in_" * self.choices.history.directed
        degree = Factor(f"{way}degree_plus", (1.0,)) if self.shift else Factor("degree")
        offsets = [float(f"{weight:.5g}") for weight in np.exp(self.numbers[2:])]
        curve = Factor(f"{way}curve", (tuple(zip(self.starts.tolist(), offsets, strict=True)),))
        return Term(
            (replace(degree, exponent=round(self.numbers[1], 6)), curve, Factor("attribute", (ATTRIBUTE,)))
        )

    def model(self) -> Model:
        own = Formula.of(self.term())
        if not self.choices.history.directed:
            return Model.parse({"new": own, "inner": own})
        return Model.parse(
            {"new": own, "new.in": "out_degree + random", "first": "out_degree + random", "second": own}
        )

    def climb(self, strength: float, tolerance: float = 2e-4) -> None:
        from scipy.sparse import csr_array

        features = self.features(np.arange(self.degree.max() + 1))
        observed = np.bincount(self.chosen_degree, minlength=len(features)) @ features
        prior = np.r_[0, 1e-6, np.full(len(self.starts), _CURVE_SPREAD**-2)]
        spells = csr_array((np.arange(len(self.node)), (self.node, np.arange(len(self.node)))))
        order, bounds = spells.indices, spells.indptr
        for _ in range(_MOST_ROUNDS):
            rates, _ = _rates(_with_fitness(self.choices, self.fitness), self.term())
            ended, last = exposures(self.choices.changes, self.choices.bars, self.choices.held_links, rates)
            open_to = np.r_[ended.ravel(), last].clip(min=0)
            by_degree = csr_array((open_to[order], self.degree[order], bounds), (len(last), len(features)))
            self.numbers[0] = 0
            weighted = np.exp(features @ self.numbers)[:, None] * features
            slopes = by_degree @ weighted
            means = (self.times_chosen + strength) / (slopes[:, 0] + strength)
            information = (weighted.T * (by_degree.T @ means)) @ features + np.diag(prior)
            information -= (slopes.T * (means / (slopes[:, 0] + strength))) @ slopes
            step = np.linalg.lstsq(information, observed - means @ slopes - prior * self.numbers)[0]
            self.numbers += step / max(1, 3 * np.abs(step).max())
            self.numbers[1] = np.clip(self.numbers[1], -8, 8)
            self.exposure = by_degree @ np.exp(features @ self.numbers)
            previous, self.fitness = self.fitness, (self.times_chosen + strength) / (self.exposure + strength)
            if max(abs(step[1]), np.abs(np.log(self.fitness / previous)).mean()) < tolerance:
                break


def _ranking(joint: _Joint, history: History, strength: float) -> pd.DataFrame:
    from scipy.special import gammaincinv

    unseen = (0, history.nodes - len(joint.fitness))
    chosen, rate = np.pad(joint.times_chosen, unseen), np.pad(joint.exposure, unseen) + strength
    counts, place = np.unique(chosen, return_inverse=True)
    lower, upper = (gammaincinv(counts + strength, share)[place] / rate for share in (0.025, 0.975))
    table = {"node": history.names, "fitness": (chosen + strength) / rate, "lower": lower, "upper": upper}
    return pd.DataFrame(table | {"times_chosen": chosen}).sort_values(
        "fitness", ascending=False, kind="stable", ignore_index=True
    )
