"""The likelihood with fitness integrated out: a Cox model with a gamma frailty for each node.

Give each choice a *rate*, one over its total weight. A node's *exposure* is how often it would have been
chosen at those rates with fitness 1, and its fitness has a gamma posterior. What is left is concave in the
logarithms of the weights and the rates. A change of the weights that follows time, as ageing does, is mostly
undone by the totals, so Newton's method moves the rates too, by a smooth function of time. Without that its
steps and its standard errors would both be far too small.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.special import gammaln

from fetaflow.compiled.arrays import Array, aligned_zeros
from fetaflow.compiled.packing import packed
from fetaflow.errors import FetaflowError
from fetaflow.likelihood.choices import Choices
from fetaflow.models import Factor, Term

from .ascent import Step, ascend
from .fitness_factors import (
    KNOTS,
    LARGEST_LOG,
    TREND,
    ArrivalTrend,
    PowerCurve,
    log_degrees,
    short,
    weights_for,
)
from .fitness_spells import Spells, choice_rates, spell_exposures
from .kernels.spell_sums import EXPECTED, SpellSums, sum_spells

ATTRIBUTE = "estimated_fitness"
Z_95 = 1.959963984540054
_BY_NODE = "weight of the node"
_LONGEST_STEP = 2.0  # in the logarithm of a degree's weight
_WALK_VARIANCES = np.geomspace(1e-3, 3, 400) ** 2
_SHORT_STEP = 0.2  # the root mean square change in a choice's log weights
_CLEAR_LOSS = 2.0
_MOST_ROUNDS = 60
_RATE_FEATURES = len(KNOTS) + 1
_NODES_AT_ONCE = 1024  # their slopes stay in the processor's cache


class Prior(NamedTuple):
    strength: float
    walks: bool = True  # or else the trend by arrival is held to a straight line


class Estimates(NamedTuple):
    numbers: Array  # of the weights by degree, and then of those by node
    fitness: Array


class Peak(NamedTuple):
    estimates: Estimates
    exposure: Array
    log_likelihood: float  # with fitness and the trend's walk integrated out
    errors: Array  # of the numbers
    free_numbers: float  # each counts for as much as the data, not its prior, decide it
    exponent: float
    exponent_error: float
    converged: bool


class Frailty:
    """A history, with the weights to fit to it."""

    def __init__(self, choices: Choices, formula: str | None) -> None:
        self.spells = spells = Spells(choices)
        self.by_degree, self.by_node = by_degree, by_node = weights_for(formula, spells)
        history, logs = choices.history, log_degrees(spells)
        self.chosen_by_degree = np.bincount(spells.chosen_degree, minlength=len(logs))
        self.low, self.high = np.r_[by_degree.low, by_node.low], np.r_[by_degree.high, by_node.high]
        self.start = Estimates(np.r_[by_degree.start, by_node.start], np.ones(history.nodes))
        if np.isinf(by_degree.logs(by_degree.start)[spells.chosen_degree]).any() or (
            np.isinf(by_node.logs(by_node.start)[spells.times_chosen > 0]).any()
        ):
            raise FetaflowError("The formula gives no weight to a node that was chosen: change that factor.")

        # The rates' features are a hat at each knot, and the clock of ages: see kernels/spell_sums.py.
        shares, tick = np.linspace(0, 1, len(history)), spells.choices.changes.tick
        self.knot_rows = np.r_[shares.searchsorted(KNOTS[:-1]), len(history)]
        knot = np.repeat(np.arange(len(KNOTS) - 1), np.diff(self.knot_rows))
        rising = (shares - KNOTS[knot]) / np.diff(KNOTS)[knot]
        self.clock = np.array([1 - rising, rising, tick / tick[-1]])

    def split(self, numbers: Array) -> list[Array]:
        return np.split(numbers, [len(self.by_degree.start)])

    def exponent(self, numbers: Array) -> tuple[float, Array]:
        """With its derivatives. A formula's own curve gives its log-log slope over the chosen degrees."""
        own, _ = self.split(numbers)
        if isinstance(self.by_degree, PowerCurve):
            return float(own[0]), np.eye(len(own))[0]
        met = self.chosen_by_degree > 0
        logs, counts = log_degrees(self.spells)[met], self.chosen_by_degree[met]
        centred = logs - np.average(logs, weights=counts)
        slope = counts * centred / max(counts @ centred**2, 1e-12)
        return float(slope @ self.by_degree.logs(own)[met]), slope @ self.by_degree.features(own)[met]

    def climb(self, start: Estimates, prior: Prior, tolerance: float) -> Peak:
        last, share = _Round(self, start, prior), 1.0

        def is_stuck() -> bool:
            """The peak lies beyond the range of weights, so no number of steps would reach it."""
            return share < 1 and not last.in_range

        def step_from(point: Estimates) -> Step[Estimates]:
            """A step that clearly lost is taken again, half as far."""
            nonlocal last, share
            if point is not start:
                # The curvature is most of a round's work, and a short step hardly changes it.
                is_short = last.is_fresh and last.size < _SHORT_STEP**2 * len(self.spells.chosen_degree)
                trial = _Round(self, point, prior, last.curvature if is_short else None)
                if is_short and trial.size > last.size / 10:  # it did change
                    trial.solve(None)
                gain = trial.value_under(last.precision) - last.value_under(last.precision)
                last, share = (trial, 1.0) if gain > -_CLEAR_LOSS else (last, share / 2)
            return Step(lambda _: last.moved(share)[0], 0.0 if is_stuck() else last.size)

        converged = ascend(start, step_from, tolerance, _MOST_ROUNDS).converged
        return last.peak(converged and not is_stuck())

    def term_and_attributes(self, peak: Peak, whole: Choices) -> tuple[Term, dict[str, Array]]:
        """The weights as a model's term, with what it needs of the nodes of a history that may be longer."""
        (of_degree, of_node), fitness = self.split(peak.estimates.numbers), peak.estimates.fitness
        attributes = {ATTRIBUTE: np.r_[fitness, np.ones(whole.history.nodes - len(fitness))]}
        if isinstance(self.by_node, ArrivalTrend):
            # Only a clear rise is written as ageing, and so carried on to later nodes.
            ageing = np.zeros_like(of_node)
            ageing[0] = of_node[0] * (of_node[0] > Z_95 * self.split(peak.errors)[1][0])
            attributes[TREND], of_node = self.by_node.attribute(of_node - ageing, whole), ageing
        factors = *self.by_degree.factors(of_degree, short), *self.by_node.factors(of_node, short)
        return Term((*factors, Factor("attribute", (ATTRIBUTE,)))), attributes


def gamma_log_likelihoods(chosen: Array, exposure: Array, strength: float) -> Array:
    """The logarithm of the prior's mean of fitness**chosen * exp(-fitness * exposure)."""
    rising = gammaln(chosen + strength) - gammaln(strength)
    return rising - chosen * np.log(exposure + strength) - strength * np.log1p(exposure / strength)


class _Curvature(NamedTuple):
    information: Array
    slopes: Array  # by node: the derivatives of its exposure
    exposure: Array


class _Round:
    """One Newton step. Its vectors hold the numbers by degree, those by node, and those of the rates."""

    def __init__(
        self, problem: Frailty, old: Estimates, prior: Prior, curvature: _Curvature | None = None
    ) -> None:
        self.problem, self.old, self.prior, self.strength = problem, old, prior, prior.strength
        self._evaluate()
        self.solve(curvature)

    def solve(self, curvature: _Curvature | None) -> None:
        """Find the step, by an earlier round's curvature or else by its own."""
        problem, old, means = self.problem, self.old, self.means
        self.is_fresh, self.curvature = not curvature, curvature or self._curvature()
        self.information = self.curvature.information
        self.gradient = np.r_[
            (problem.chosen_by_degree - self.expected_by_degree) @ self.by_degree,
            (problem.spells.times_chosen - means * self.exposure) @ self.by_node,
            (old.fitness - means) @ self.curvature.slopes[:, len(old.numbers) :],
        ]
        variances = _WALK_VARIANCES if self.prior.walks else _WALK_VARIANCES[:1]
        self.precision, self.occam = self._precisions(variances)
        numbers = np.r_[old.numbers, np.zeros(_RATE_FEATURES)]
        gradient = self.gradient - self.precision * numbers

        free, own = np.ones(len(numbers), bool), gradient[: len(old.numbers)]
        free[: len(own)] = np.where(own > 0, old.numbers < problem.high, old.numbers > problem.low)
        self.covariance = np.zeros_like(self.information)
        self.covariance[np.ix_(free, free)] = np.linalg.inv(
            (self.information + np.diag(self.precision))[np.ix_(free, free)]
        )
        self.step = self.covariance @ gradient
        self.size = abs(float(gradient @ self.step))

    def value_under(self, precision: Array) -> float:
        return float(self.value - precision[: len(self.old.numbers)] @ self.old.numbers**2 / 2)

    def _evaluate(self) -> None:
        problem, spells, fitness = self.problem, self.problem.spells, self.old.fitness
        chosen, (of_degree, of_node) = spells.times_chosen, problem.split(self.old.numbers)
        self.by_degree, self.by_node = (
            problem.by_degree.features(of_degree),
            problem.by_node.features(of_node),
        )
        logs = problem.by_node.logs(of_node)
        self.in_range = bool((np.abs(logs[np.isfinite(logs)]) < LARGEST_LOG).all())
        self.node_weights = np.exp(logs.clip(-LARGEST_LOG, LARGEST_LOG)) * np.isfinite(logs)
        rates, value = choice_rates(
            spells.choices.with_attribute(_BY_NODE, self.node_weights * fitness),
            Term((*problem.by_degree.factors(of_degree), Factor("attribute", (_BY_NODE,)))),
        )
        self.rates, self.degree_weights = rates.sum(axis=0), np.exp(problem.by_degree.logs(of_degree))
        self.exposed = exposed = spell_exposures(spells, rates)
        exposed *= self.degree_weights.take(spells.degree)
        exposed *= np.repeat(self.node_weights, spells.counts)
        by_degree = csr_array(
            (exposed, spells.degree, spells.node_bounds.astype(np.int32)), (len(chosen), len(self.by_degree))
        )
        self.exposure = by_degree @ np.ones(len(self.by_degree))
        self.means = (chosen + self.strength) / (self.exposure + self.strength)
        self.expected_by_degree = self.means @ by_degree
        self.value = value - chosen @ np.log(fitness)
        self.value += gamma_log_likelihoods(chosen, self.exposure, self.strength).sum()

    def _curvature(self) -> _Curvature:
        """The features' second moments, less what fitness takes up."""
        problem, by_degree, by_node, means = self.problem, self.by_degree, self.by_node, self.means
        degree, node = slice(by_degree.shape[1]), slice(by_degree.shape[1], len(self.old.numbers))
        time, sums = slice(node.stop, None), self._blank_sums()
        moments, taken = np.zeros((2, sums.slopes.shape[1], sums.slopes.shape[1]))
        pack, scales = packed(sums), np.sqrt(means / (self.exposure + self.strength))
        for first in range(0, len(means), _NODES_AT_ONCE):
            own = slice(first, min(first + _NODES_AT_ONCE, len(means)))
            sum_spells(pack, own.start, own.stop)
            slopes = sums.slopes[own]
            slopes[:, node] = self.exposure[own, None] * by_node[own]
            moments[node] += (by_node[own] * means[own, None]).T @ slopes
            scaled = slopes * scales[own, None]
            taken += scaled.T @ scaled
        moments[:, node] = moments[node].T
        moments[degree, degree] = (by_degree.T * self.expected_by_degree) @ by_degree
        moments[degree, time] = by_degree.T @ sums.degree_by_time
        moments[time, degree] = moments[degree, time].T
        by_row = self.rates * sums.by_row[:-1, EXPECTED].cumsum()
        for knot, (first, stop) in enumerate(pairwise(problem.knot_rows), node.stop):
            clock, features = problem.clock[:, first:stop], [knot, knot + 1, -1]
            moments[np.ix_(features, features)] += (clock * by_row[first:stop]) @ clock.T
        return _Curvature(moments - taken, sums.slopes, self.exposure)

    def _blank_sums(self) -> SpellSums:
        spells, features = self.problem.spells, csr_array(self.by_degree)
        by_row = aligned_zeros((len(self.rates) + 1) * (EXPECTED + 1), np.dtype(float)).reshape(
            -1, EXPECTED + 1
        )
        # The rates are summed from the end, where they are smallest.
        np.multiply(self.problem.clock.T, self.rates[:, None], out=by_row[:-1, :EXPECTED])
        np.cumsum(by_row[::-1], axis=0, out=by_row[::-1])
        return SpellSums(
            spells.node_bounds,
            spells.degree,
            spells.start,
            spells.stop,
            self.exposed,
            self.degree_weights,
            self.node_weights,
            self.means,
            features.indptr,
            features.indices,
            features.data,
            self.problem.knot_rows,
            by_row,
            np.zeros((len(self.means), len(self.old.numbers) + _RATE_FEATURES)),
            np.zeros((len(self.by_degree), _RATE_FEATURES)),
        )

    def _precisions(self, variances: Array) -> tuple[Array, float]:
        """The precisions, with the walk's at its greatest marginal likelihood; and its log Occam factor."""
        problem = self.problem
        rates = np.full(_RATE_FEATURES, 1e-3)
        precision = np.r_[problem.by_degree.precision, problem.by_node.precision, rates]
        if not (walk := np.isnan(precision)).any():
            return precision, 0.0
        pull = self.gradient + self.information @ np.r_[self.old.numbers, 0 * rates]
        cross = self.information[np.ix_(~walk, walk)]
        taken = np.linalg.solve(self.information[np.ix_(~walk, ~walk)] + np.diag(precision[~walk]), cross).T
        values, vectors = np.linalg.eigh(self.information[np.ix_(walk, walk)] - taken @ cross)
        pulls, values = vectors.T @ (pull[walk] - taken @ pull[~walk]), values.clip(min=0)
        occam = -np.log1p(np.outer(variances, values)).sum(axis=1) / 2
        best = np.argmax(occam + (pulls**2 / (values + 1 / variances[:, None])).sum(axis=1) / 2)
        return np.where(walk, 1 / variances[best], precision), float(occam[best])

    def moved(self, share: float) -> tuple[Estimates, Array]:
        """Where a share of the step leads, and the exposures there."""
        problem, chosen, count = self.problem, self.problem.spells.times_chosen, len(self.old.numbers)
        by_degree = self.by_degree @ self.step[: self.by_degree.shape[1]]
        # The root mean square change in a choice's log weights is kept within 1.
        spread = np.sqrt(abs(self.step @ self.information @ self.step) / chosen.sum())
        step = share * self.step / max(1, spread, np.abs(by_degree).max() / _LONGEST_STEP)
        target = self.old.numbers + step[:count]
        numbers = target.clip(problem.low, problem.high)
        # Stop at the first bound, since the others' steps count on the whole of that one.
        beyond = (numbers != target) & (numbers != self.old.numbers)
        step *= ((numbers - self.old.numbers)[beyond] / step[:count][beyond]).min(initial=1)
        numbers = (self.old.numbers + step[:count] * (1 + 1e-12)).clip(problem.low, problem.high)
        _, slopes, then = self.curvature
        change = np.divide(slopes @ step, then, out=np.zeros(len(chosen)), where=then > 0)
        exposure = self.exposure * np.exp(change.clip(-3, 3))
        return Estimates(numbers, (chosen + self.strength) / (exposure + self.strength)), exposure

    def peak(self, converged: bool) -> Peak:
        estimates, exposure = self.moved(1.0) if converged else (self.old, self.exposure)
        count = len(estimates.numbers)
        exponent, slope = self.problem.exponent(estimates.numbers)
        variance = slope @ self.covariance[: len(slope), : len(slope)] @ slope
        return Peak(
            estimates,
            exposure,
            self.value_under(self.precision) + self.occam + converged * self.size / 2,
            np.sqrt(np.abs(np.diag(self.covariance)[:count])),
            float(np.sum(self.covariance * self.information, axis=1)[:count].sum()),
            exponent,
            float(np.sqrt(variance)) if variance >= 0 else np.inf,
            converged and self.in_range,
        )
