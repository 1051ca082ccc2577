"""Tuning found formulas by degree: a curve that each one's terms share, and weights by class of chooser.

A mixture can predict each next link well and still give some degrees too many links, an error that compounds
when a network is grown. At the likelihood's peak in these curves, each range of degree is expected to be
chosen as often as it was, by each class of chooser. Totals are linear in a curve, so one replay for each term
and range serves all the rounds of expectation-maximisation.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.threads import parallel_map
from fetaflow.fitting.ascent import Step, ascend
from fetaflow.fitting.classes import filled_starts
from fetaflow.likelihood import Choices
from fetaflow.likelihood.mixing import served
from fetaflow.likelihood.probabilities import choice_table
from fetaflow.likelihood.replays import weights_and_totals
from fetaflow.likelihood.slots import change_probabilities, order_shares
from fetaflow.models import Factor, Formula, Model, Part, Term
from fetaflow.models.components import Basis
from fetaflow.models.formula import DEGREE, RANDOM
from fetaflow.models.kinds import kind_of
from fetaflow.models.kinds.node import NodeWeights

from .trials import LEAST_RANDOM

RANGE_STARTS = (2, 3, 4, 6, 10, *(2**power for power in range(4, 14)))
CHOOSER_DEGREES = (3, 10, 40, 150)
_FEWEST_CHOICES = 100  # in a range, or by a class of chooser
_PRIOR_CHOICES = 10  # added to what is observed and expected, which draws a thin range's weight towards 1
_LEAST_WEIGHT = 0.01
_SPARE_WEIGHT = 0.02
_ROUNDS = 40


class _Table(NamedTuple):
    base: Array  # a term's probability in each slot
    shares: Array | None  # each range's share of its total, if the term takes a curve

    def at(self, slots: Array) -> _Table:
        return _Table(self.base[slots], None if self.shares is None else self.shares[:, slots])


@dataclass(frozen=True)
class _Tuned:
    """One part while it is tuned, on the slots that it serves."""

    part: Part
    slots: Array  # flat places in a table of slots by changes
    chosen: Array  # the range that each chosen node was in
    tables: list[_Table]
    weights: Array
    curve: Array

    def by_term(self) -> tuple[Array, Array]:
        """Each term's weighted probabilities, and how the curve scales its totals."""
        lift = self.curve[self.chosen]
        totals = np.stack([lift if own.shares is None else self.curve @ own.shares for own in self.tables])
        totals = np.where(totals > 0, totals, lift)
        return np.stack([own.base for own in self.tables]) * self.weights[:, None] * (lift / totals), totals

    def improved(self, credit: Array, totals: Array) -> _Tuned:
        """`credit` is each term's share of each choice."""
        weights = (credit.sum(axis=1) + 1e-9) / (credit.sum() + 1e-9 * len(credit))
        observed, expected = np.full((2, len(self.curve)), float(_PRIOR_CHOICES))
        for own, share, total in zip(self.tables, credit, totals, strict=True):
            if own.shares is not None:
                observed += np.bincount(self.chosen, share, len(self.curve))
                expected += own.shares @ (share / total).astype(np.float32)
        return replace(self, weights=weights, curve=(observed / expected).astype(np.float32))

    def formula(self, starts: list[int]) -> Formula:
        curve = Factor(
            "curve",
            (tuple(zip(starts, self.curve.astype(float).round(2).clip(min=0.01).tolist(), strict=True)),),
        )
        # The term that reaches every node stays, however light, so that no choice is impossible.
        kept = [
            p
            for p, term in enumerate(self.part.formula.terms)
            if self.weights[p] >= _LEAST_WEIGHT or term == RANDOM
        ]
        kept.sort(key=lambda place: (self.tables[place].shares is None, -self.weights[place]))
        terms = [
            Term(self.part.formula.terms[p].factors + (curve,) * (self.tables[p].shares is not None))
            for p in kept
        ]
        weights = self.weights[kept].clip(min=LEAST_RANDOM)
        return Formula(tuple(terms), tuple((weights / weights.sum()).tolist()))


class Tuner:
    def __init__(self, choices: Choices, operation: str, model: Model) -> None:
        self._choices, self._operation, self._shape = choices, operation, choices.sets[operation].size.shape
        self._sets = choices.sets[operation]
        degrees = weights_and_totals(choices, operation, DEGREE)[0].ravel()
        self._starts = filled_starts(
            degrees[np.broadcast_to(self._sets.present, self._shape).ravel()], RANGE_STARTS, _FEWEST_CHOICES
        )
        ranges = np.maximum(np.searchsorted(self._starts, degrees, side="right") - 1, 0)
        parts = _by_chooser(choices, operation, model).parts(operation)
        terms = list(dict.fromkeys(term for part in parts for term in part.formula.terms))
        bases = choice_table(choices, operation, terms)
        shares = parallel_map(self._shares, terms, len(choices.history))
        tables = {term: _Table(bases[term].ravel(), own) for term, own in zip(terms, shares, strict=True)}
        self._parts = []
        for part in parts:
            slots = np.flatnonzero(np.broadcast_to(served(part, choices, operation), self._shape))
            own = [tables[term].at(slots) for term in part.formula.terms]
            curve = np.ones(len(self._starts), np.float32)
            self._parts.append(_Tuned(part, slots, ranges[slots], own, np.array(part.formula.weights), curve))

    def _shares(self, term: Term) -> Array | None:
        is_one_range = term.factors[0].name in ("singleton", "doubleton", "degree_range")
        if (
            is_one_range
            or term.uses(Basis.GROUP)
            or not isinstance(kind_of(term, self._choices.population), NodeWeights)
        ):
            return None
        # Totals from each start up, not within each range: a sum that its heavy nodes keep leaving cancels
        # badly under a decay, and has to be summed afresh.
        above = np.zeros((len(self._starts) + 1, math.prod(self._shape)))
        for total, low in zip(above, [0, *self._starts[1:]], strict=False):
            within = Term((*term.factors, Factor("degree_range", (low, np.inf))))
            total[:] = weights_and_totals(self._choices, self._operation, within, often=True)[1].ravel()
        shares = -np.diff(above, axis=0).clip(max=0) / above[0].clip(min=1e-300)
        return shares.astype(np.float32)

    def run(self, counted: Array | bool = True, rounds: int = _ROUNDS) -> Array:
        """Tune on the counted changes, and return every change's log-probability."""

        def step_from(parts: list[_Tuned]) -> Step[list[_Tuned]]:
            mixed, found = self._mix(parts)
            credit = (order_shares(mixed) * counted / np.where(mixed > 0, mixed, 1)).ravel()
            improved = [
                own.improved(by_term * credit[own.slots], totals)
                for own, (by_term, totals) in zip(parts, found, strict=True)
            ]
            return Step(lambda _: improved, math.inf)  # every round is run

        self._parts = ascend(self._parts, step_from, 0.0, rounds).point
        return np.log(change_probabilities(self._mix(self._parts)[0]))

    def _mix(self, parts: list[_Tuned]) -> tuple[Array, list[tuple[Array, Array]]]:
        mixed, found = self._sets.blank(), [own.by_term() for own in parts]
        for own, (by_term, _) in zip(parts, found, strict=True):
            mixed.ravel()[own.slots] = by_term.sum(axis=0)
        return mixed, found

    def formulas(self) -> dict[str, Formula]:
        return {own.part.key: own.formula(self._starts) for own in self._parts}

    @property
    def curve_numbers(self) -> int:
        return len(self._parts) * (len(self._starts) - 1)


def _by_chooser(choices: Choices, operation: str, model: Model) -> Model:
    """The model with a second formula for each class of chooser, and the plainest terms on offer."""
    formulas = dict(model.formulas)
    if operation != "new" and operation in formulas:
        formulas[f"{operation}.first"] = formulas[f"{operation}.second"] = formulas.pop(operation)
    key, sets = "new" if operation == "new" else f"{operation}.second", choices.sets[operation]
    choosers = sets.chooser_degree[
        np.broadcast_to(sets.present[-len(sets.chooser_degree) :], sets.chooser_degree.shape)
    ]
    edges = (1,) if operation == "new" else CHOOSER_DEGREES
    for least in filled_starts(choosers, edges, _FEWEST_CHOICES)[1:]:
        formulas[f"{key}.{least}+"] = formulas[key]
    for name, formula in formulas.items():
        terms = dict.fromkeys((RANDOM, DEGREE), _SPARE_WEIGHT)
        for weight, term in formula:
            has_chooser = (
                name != "new" or "new.1+" not in formulas if operation == "new" else "second" in name
            )
            own = term.rounded() if has_chooser or not kind_of(term).needs_chooser else RANDOM
            terms[own] = terms.get(own, 0) + weight
        formulas[name] = Formula(
            tuple(terms), tuple(weight / sum(terms.values()) for weight in terms.values())
        )
    return Model.parse(formulas)
