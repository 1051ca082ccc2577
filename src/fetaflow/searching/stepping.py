"""The steps of a search for one operation: add, drop and simplify terms, and split formulas."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fetaflow.engine.codes import Array
from fetaflow.inference.estimates import standard_errors
from fetaflow.inference.likelihood import NO_SHAPES
from fetaflow.inference.optimiser import free_directions
from fetaflow.models import Factor, Formula, Model
from fetaflow.models.formula import RANDOM

from .library import Candidate, simpler
from .trials import STANDARD_ERRORS, Bench, Recipe, Trial, model_of, plain
from .tuning import Tuner

_MOST_ADDITIONS = 16
_PATIENCE = 4  # additions refused in a row
_SHORT = 4  # terms: in a formula up to this long, every term is questioned
_SURE = 8.0  # standard errors: a weight so far from 0 is not questioned
_MOST_HALVINGS = 200  # over a history: a quicker decay leaves old nodes next to no chance
STAGES = 4


class Step(NamedTuple):
    choice: str
    change: str
    model: str
    numbers: int
    gain: float
    std_error: float
    accepted: bool


class Stepper:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.operation = bench, bench.operation
        self.steps: list[Step] = []
        self.best = bench.run({self.operation: {plain(RANDOM): 1.0}}, None)
        self.settled_numbers = 0  # fitted here, and given to the final fit as they are
        self._tuned: Recipe = {}
        self._tried: set[tuple[str, Candidate]] = set()

    def stages(self) -> Iterator[None]:
        """Run the search, pausing `STAGES` times."""
        simple = [
            c for c in self.bench.library if c.family == c.term and c.term.factors[0].name != "degree_range"
        ]
        start = self.bench.run({self.operation: dict.fromkeys(simple, 1.0)}, None, steps=20)
        self._consider(self.operation, "mix the plain terms", self._pruned(start))
        self._add_terms(_SHORT + 1)
        yield
        if self.operation != "new":
            self._split_positions()
        elif len(self.bench.choices.sets["new"].plans) > 1:
            self._split_directions()
        self._add_terms(_MOST_ADDITIONS)
        yield
        self._settle()
        yield
        self._tune()
        yield

    def _consider(self, key: str, change: str, trial: Trial) -> bool:
        accepted = self.bench.prefers(trial, self.best)
        self._record(
            key, change, str(model_of(trial.recipe, open_numbers=True)), trial.numbers, trial.logs, accepted
        )
        self.best = trial if accepted else self.best
        return accepted

    def _record(self, key: str, change: str, model: str, numbers: int, logs: Array, accepted: bool) -> None:
        judged = self.bench.choices.sets[self.operation].choices * np.mean(~self.bench.fitted)
        gain, error = self.bench.gain(logs, self.best.logs)
        self.steps.append(Step(key, change, model, numbers, gain / judged, error / judged, accepted))

    def _add_terms(self, most: int) -> None:
        refused, ranked = 0, None
        while most and refused < _PATIENCE:
            ranked = ranked or iter(self.bench.promising(self.best))
            entry = next((entry for entry in ranked if entry[2:] not in self._tried), None)
            if entry is None:
                return
            _, weight, key, candidate = entry
            self._tried.add((key, candidate))
            if candidate in self.best.recipe[key]:
                continue
            terms = {**self.best.recipe[key], candidate: weight / (1 - weight)}
            free = {*terms} if len(terms) <= _SHORT - 1 else {candidate}
            trial = self.bench.run({**self.best.recipe, key: terms}, self.best, free)
            if self._consider(key, f"add {candidate.family}", self._pruned(trial)):
                most, refused, ranked = most - 1, 0, None
            else:
                refused += 1

    def _pruned(self, trial: Trial) -> Trial:
        """The trial without the terms that it does not need."""
        kept: set[tuple[str, object]] = set()
        while doubtful := [
            entry for entry in self._doubtful(trial) if (entry[0], entry[1].family) not in kept
        ]:
            key, candidate = doubtful[0]
            rest = {other: weight for other, weight in trial.recipe[key].items() if other != candidate}
            shorter = self._refit({**trial.recipe, key: rest}, trial, key)
            if self.bench.prefers(shorter, trial):
                trial = shorter
            else:
                kept.add((key, candidate.family))
        return trial

    def _refit(self, recipe: Recipe, near: Trial, key: str) -> Trial:
        return self.bench.run(recipe, near, recipe[key] if len(recipe[key]) < _SHORT - 1 else (), steps=4)

    def _doubtful(self, trial: Trial) -> list[tuple[str, Candidate]]:
        """The terms whose weight may be 0, the likeliest first."""
        likelihood = trial.likelihood
        basis, places = free_directions(likelihood, trial.point, NO_SHAPES)
        if not len(places):
            return []
        errors: Array = standard_errors(basis, likelihood.derivatives(trial.point, NO_SHAPES).information)
        order = [(part.key, candidate) for part in likelihood.parts for candidate in trial.recipe[part.key]]
        distance = trial.point[: len(order)] / errors[: len(order)]
        is_short = len(order) <= _SHORT
        return [
            order[place]
            for place in np.argsort(distance)
            if distance[place] < (np.inf if is_short else _SURE)
        ]

    def _split_directions(self) -> None:
        recipe = {**self.best.recipe, "new.in": self.best.recipe["new"]}
        self._consider(
            "new",
            "give links to a newcomer their own formula",
            self._pruned(self.bench.run(recipe, self.best, steps=10)),
        )

    def _split_positions(self) -> None:
        """From equal formulas nothing leads either way, so the second starts with more of the later terms."""
        shared, name = self.best.recipe[self.operation], self.operation
        terms = {plain(RANDOM): 0.05} | dict(shared)
        tilt = dict(zip(terms, np.geomspace(0.5, 2, len(terms)), strict=True))
        first = {
            c: weight / tilt[c] for c, weight in terms.items() if not c.term.uses("closure", "reciprocal")
        }
        recipe = {
            f"{name}.first": first,
            f"{name}.second": {c: weight * tilt[c] for c, weight in terms.items()},
        }
        trial = self.bench.run(recipe, self.best, None if len(shared) < _SHORT else (), steps=10)
        self._consider(name, "give the first and second choice their own formulas", self._pruned(trial))

    def _settle(self) -> None:
        """Fit all shapes together, then do without those that make no difference."""
        self.best = self._pruned(self.bench.run(self.best.recipe, self.best, None, steps=5))
        for key in list(self.best.recipe):
            tried: set[tuple[object, object]] = set()
            while len(self.best.recipe[key]) <= _SHORT:
                options = [(c, plainer) for c in self.best.recipe[key] for plainer in simpler(c)]
                option = next(
                    (pair for pair in options if (pair[0].family, pair[1].family) not in tried), None
                )
                if option is None:
                    break
                candidate, plainer = option
                tried.add((candidate.family, plainer.family))
                terms = dict(self.best.recipe[key])
                terms[plainer] = terms.pop(candidate) + terms.get(plainer, 0.0)
                trial = self.bench.run({**self.best.recipe, key: terms}, self.best, terms, steps=4)
                self._consider(key, f"simplify {candidate.family} to {plainer.family}", self._pruned(trial))

    def _tune(self) -> None:
        """Only a formula of several terms is tuned: one of a single term has had its shape fitted."""
        if max(map(len, self.best.recipe.values())) < 2:
            return
        tuner = Tuner(self.bench.choices, self.operation, self.model(open_numbers=False))
        logs = self.bench.cushioned(tuner.run(self.bench.fitted))
        numbers = tuner.curve_numbers + sum(len(formula.terms) - 1 for formula in tuner.formulas().values())
        gain, error = self.bench.gain(logs, self.best.logs)
        accepted = bool(gain > STANDARD_ERRORS * error)
        if accepted:
            tuner.run(rounds=10)
            shapes = {candidate for terms in self.best.recipe.values() for candidate in terms}
            self.settled_numbers = tuner.curve_numbers + sum(len(own.family.shapes) for own in shapes)
            self._tuned = {
                key: {plain(term): weight for weight, term in formula}
                for key, formula in tuner.formulas().items()
            }
        text = str(Model.parse(tuner.formulas()))
        self._record(
            self.operation,
            "tune by the chosen node's and the chooser's degree",
            text,
            numbers,
            logs,
            accepted,
        )

    def model(self, open_numbers: bool) -> Model:
        """A formula that could give a node no chance keeps a little `random`, lest a surprise be fatal."""
        recipe, least = self._tuned or self.best.recipe, self.bench.least_weight
        formulas = dict(model_of(recipe, open_numbers).formulas)
        for key, terms in recipe.items():
            if not any(
                weight >= 0.01 and all(map(self._reaches_all, c.term.factors)) for c, weight in terms.items()
            ):
                others = {c: weight for c, weight in terms.items() if c.term != RANDOM}
                rest = model_of({"new": others}, open_numbers).formulas["new"]
                weights = [weight if weight is ... else weight * (1 - least) for weight in rest.weights]
                formulas[key] = Formula((*rest.terms, RANDOM), (*weights, least))
        return Model(formulas)

    def _reaches_all(self, factor: Factor) -> bool:
        history = self.bench.choices.history
        if factor.name in ("recency", "activity", "age"):
            return factor.arguments[0] * _MOST_HALVINGS >= (
                history.nodes if factor.name == "age" else len(history)
            )
        if factor.name in ("degree", "pfp", "degree_capped"):
            # A node of degree 0 is never an end of a removal.
            return self.operation == "remove" or history.links == len(history)
        return factor.name in ("random", "rank", "curve", "inverse")
