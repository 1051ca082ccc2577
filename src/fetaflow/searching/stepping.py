"""The steps of a search for one operation: add, drop and simplify terms, and split formulas."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.fitting.estimates import errors_and_covariance
from fetaflow.fitting.objective import NO_SHAPES
from fetaflow.fitting.optimiser import free_directions
from fetaflow.models import Factor, Formula, Model
from fetaflow.models.formula import RANDOM
from fetaflow.models.kinds import kind_of
from fetaflow.progress import tracked

from .candidates import Candidate, goes_by_calendar, in_time, simpler
from .log_linear import log_linear
from .trials import STANDARD_ERRORS, Mixtures, Trial, Validator, model_of, plain
from .tuning import Tuner

_MOST_ADDITIONS = 16
_PATIENCE = 4  # additions refused in a row
_SHORT = 4  # terms: in a formula up to this long, dropping each term is tried
_SURE = 8.0  # standard errors: a term whose weight is so far from 0 is never dropped
_MOST_HALVINGS = 200  # over a history: a quicker decay leaves old nodes next to no chance
_OTHERS_SHARE = 0.3  # beside a log-linear term, at the start


class Step(NamedTuple):
    choice: str
    change: str
    model: str
    numbers: int
    gain: float
    std_error: float
    accepted: bool


def _can_act(key: str, candidate: Candidate) -> bool:
    """A first choice has no chooser."""
    return not (key.endswith("first") and kind_of(candidate.term).needs_chooser)


class Stepper:
    def __init__(self, validator: Validator, start: Mixtures | None = None) -> None:
        """`start` has the terms that a user keeps, if any."""
        self.validator, self.operation = validator, validator.operation
        self.steps: list[Step] = []
        self._keeps = bool(start)
        self.best = validator.run(start or {self.operation: {plain(RANDOM): 1.0}}, None, None, steps=20)
        self.settled_numbers = 0  # fitted here, and given to the final fit as they are
        self._tuned: Mixtures = {}
        self._tried: set[tuple[str, Candidate]] = set()
        self._refitted: dict[tuple, Trial] = {}

    def run(self) -> None:
        for stage in tracked([self._start, self._lengthen, self._settle, self._tune]):
            stage()

    def _start(self) -> None:
        simple = [
            c
            for c in self.validator.library
            if c.family == c.term and c.term.factors[0].name != "degree_range"
        ]
        mixtures = {
            key: {c: 1.0 for c in (*simple, *terms) if c in terms or _can_act(key, c)}
            for key, terms in self.best.mixtures.items()
        }
        start = self.validator.run(mixtures, self.best, steps=20)
        self._consider(self.operation, "mix the plain terms", self._pruned(start))
        self._add_terms(_SHORT + 1)

    def _lengthen(self) -> None:
        is_split = len(self.best.mixtures) > 1
        if not is_split and self.operation != "new":
            self._split_positions()
        elif not is_split and self.validator.choices.sets["new"].mirrored.any():
            self._split_directions()
        history = self.validator.choices.history
        if self.operation == "inner" and history.repeats == "keep" and not history.removals:
            self._add_log_linear()
        self._add_terms(_MOST_ADDITIONS)
        if goes_by_calendar(history):
            self._try_calendar()

    def _consider(self, key: str, change: str, trial: Trial) -> bool:
        accepted = self.validator.prefers(trial, self.best)
        self._record(
            key, change, str(model_of(trial.mixtures, open_numbers=True)), trial.numbers, trial.logs, accepted
        )
        self.best = trial if accepted else self.best
        return accepted

    def _record(self, key: str, change: str, model: str, numbers: int, logs: Array, accepted: bool) -> None:
        judged = self.validator.choices.sets[self.operation].choices * np.mean(~self.validator.fitted)
        gain, error = self.validator.gain(logs, self.best.logs)
        self.steps.append(Step(key, change, model, numbers, gain / judged, error / judged, accepted))

    def _add_terms(self, most: int) -> None:
        refused, ranked = 0, None
        while most and refused < _PATIENCE:
            ranked = ranked or iter(self.validator.promising(self.best))
            entry = next((entry for entry in ranked if entry[2:] not in self._tried), None)
            if entry is None or entry[0] <= 0:  # none would gain even at the least weight
                return
            _, weight, key, candidate = entry
            self._tried.add((key, candidate))
            if candidate in self.best.mixtures[key]:
                continue
            terms = {**self.best.mixtures[key], candidate: weight / (1 - weight)}
            free = {*terms} if len(terms) <= _SHORT - 1 else {candidate}
            trial = self.validator.run({**self.best.mixtures, key: terms}, self.best, free)
            if self._consider(key, f"add {candidate.family}", self._pruned(trial)):
                most, refused, ranked = most - 1, 0, None
            else:
                refused += 1

    def _add_log_linear(self) -> None:
        validator = self.validator
        if validator.choices.history.acts == "group" or not (
            candidate := log_linear(validator.choices, validator.least_gain)
        ):
            return
        mixtures = dict(self.best.mixtures) if len(self.best.mixtures) > 1 else self._halves()
        others = mixtures["inner.second"]
        scale = _OTHERS_SHARE / sum(others.values())
        mixtures["inner.second"] = {c: scale * weight for c, weight in others.items()} | {candidate: 1.0}
        trial = validator.run(mixtures, self.best, {candidate})
        self._consider("inner.second", f"add {candidate.family}", self._pruned(trial))

    def _try_calendar(self) -> None:
        """Each half-life in time, in place of changes."""
        for key, terms in self.best.mixtures.items():
            for own in terms:
                timed, now = in_time(own, self.validator.choices.history), dict(self.best.mixtures[key])
                if timed != own and own in now and not self.validator.must_keep(key, own, self.best.mixtures):
                    now[timed] = now.pop(own)
                    trial = self.validator.run({**self.best.mixtures, key: now}, self.best, {timed}, steps=4)
                    self._consider(key, f"count {own.family} in time", trial)

    def _pruned(self, trial: Trial) -> Trial:
        """The trial without the terms that it does not need."""
        kept: set[tuple[str, object]] = set()
        while doubtful := [
            entry for entry in self._doubtful(trial) if (entry[0], entry[1].family) not in kept
        ]:
            key, candidate = doubtful[0]
            rest = {other: weight for other, weight in trial.mixtures[key].items() if other != candidate}
            shorter = self._refit({**trial.mixtures, key: rest}, trial, key)
            if self.validator.prefers(shorter, trial):
                trial = shorter
            else:
                kept.add((key, candidate.family))
        return trial

    def _refit(self, mixtures: Mixtures, near: Trial, key: str) -> Trial:
        """A short formula comes up again and again, as the terms that were tried beside it are dropped."""
        if len(mixtures[key]) >= _SHORT - 1:
            return self.validator.run(mixtures, near, steps=4)
        families = frozenset(own.family for own in mixtures[key])
        others = (frozenset(terms) for other, terms in mixtures.items() if other != key)
        if (alike := (key, len(mixtures[key]), families, *others)) not in self._refitted:
            self._refitted[alike] = self.validator.run(mixtures, near, mixtures[key], steps=4)
        return self._refitted[alike]

    def _doubtful(self, trial: Trial) -> list[tuple[str, Candidate]]:
        """The terms whose weight may be 0, the likeliest first."""
        likelihood = trial.likelihood
        basis, places = free_directions(likelihood, trial.point, NO_SHAPES)
        if not len(places):
            return []
        errors, _ = errors_and_covariance(basis, likelihood.derivatives(trial.point, NO_SHAPES).information)
        order = [(part.key, candidate) for part in likelihood.parts for candidate in trial.mixtures[part.key]]
        distance = trial.point[: len(order)] / errors[: len(order)]
        is_short = len(order) <= _SHORT
        return [
            order[place]
            for place in np.argsort(distance)
            if distance[place] < (np.inf if is_short else _SURE)
            and not self.validator.must_keep(order[place][0], order[place][1], trial.mixtures)
        ]

    def _split_directions(self) -> None:
        mixtures = {**self.best.mixtures, "new.in": self.best.mixtures["new"]}
        self._consider(
            "new",
            "give links to a newcomer their own formula",
            self._pruned(self.validator.run(mixtures, self.best, steps=10)),
        )

    def _halves(self) -> dict[str, Mapping[Candidate, float]]:
        """Equal formulas are a saddle point, so the second starts with more weight on the later terms."""
        shared, name = self.best.mixtures[self.operation], self.operation
        terms = {plain(RANDOM): 0.05} | dict(shared)
        tilt = dict(zip(terms, np.geomspace(0.5, 2, len(terms)), strict=True))
        first = {c: weight / tilt[c] for c, weight in terms.items() if not kind_of(c.term).needs_chooser}
        return {
            f"{name}.first": first,
            f"{name}.second": {c: weight * tilt[c] for c, weight in terms.items()},
        }

    def _split_positions(self) -> None:
        name = self.operation
        free = None if len(self.best.mixtures[name]) < _SHORT else ()
        trial = self.validator.run(self._halves(), self.best, free, steps=10)
        self._consider(name, "give the first and second choice their own formulas", self._pruned(trial))

    def _settle(self) -> None:
        """Fit all shapes together, then do without those that make no difference."""
        self.best = self._pruned(self.validator.run(self.best.mixtures, self.best, None, steps=5))
        for key in list(self.best.mixtures):
            tried: set[tuple[object, object]] = set()
            while len(self.best.mixtures[key]) <= _SHORT:
                options = [
                    (c, plainer)
                    for c in self.best.mixtures[key]
                    if not self.validator.must_keep(key, c, self.best.mixtures)
                    for plainer in simpler(c)
                ]
                option = next(
                    (pair for pair in options if (pair[0].family, pair[1].family) not in tried), None
                )
                if option is None:
                    break
                candidate, plainer = option
                tried.add((candidate.family, plainer.family))
                terms = dict(self.best.mixtures[key])
                terms[plainer] = terms.pop(candidate) + terms.get(plainer, 0.0)
                trial = self.validator.run({**self.best.mixtures, key: terms}, self.best, terms, steps=4)
                self._consider(key, f"simplify {candidate.family} to {plainer.family}", self._pruned(trial))

    def _tune(self) -> None:
        """Only a formula of several terms is tuned: one of a single term has had its shape fitted.

        Tuning rewrites the terms, so a formula with a user's own is left as it is.
        """
        if self._keeps or max(map(len, self.best.mixtures.values())) < 2:
            return
        tuner = Tuner(self.validator.choices, self.operation, self.model(open_numbers=False))
        logs = self.validator.with_some_random(tuner.run(self.validator.fitted))
        numbers = tuner.curve_numbers + sum(len(formula.terms) - 1 for formula in tuner.formulas().values())
        gain, error = self.validator.gain(logs, self.best.logs)
        accepted = bool(gain > STANDARD_ERRORS * error)
        if accepted:
            tuner.run(rounds=10)
            shapes = {candidate for terms in self.best.mixtures.values() for candidate in terms}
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
        mixtures, least = self._tuned or self.best.mixtures, self.validator.least_weight
        formulas = dict(model_of(mixtures, open_numbers).formulas)
        for key, terms in mixtures.items():
            if not any(
                weight >= 0.01 and all(map(self._reaches_all, c.term.factors)) for c, weight in terms.items()
            ):
                others = {c: weight for c, weight in terms.items() if c.term != RANDOM}
                rest = model_of({"new": others}, open_numbers).formulas["new"]
                weights = [weight if weight is ... else weight * (1 - least) for weight in rest.weights]
                formulas[key] = Formula((*rest.terms, RANDOM), (*weights, least))
        return Model(formulas)

    def _reaches_all(self, factor: Factor) -> bool:
        history = self.validator.choices.history
        if factor.name == "exp":
            return True
        if factor.unit or (history.founders and factor.name != "random"):  # some may have had no event
            return False
        if factor.name in ("recency", "activity", "age"):
            return factor.arguments[0] * _MOST_HALVINGS >= (
                history.nodes if factor.name == "age" else len(history)
            )
        if factor.name in ("degree", "pfp", "degree_capped"):
            # A node of degree 0 is never an end of a removal.
            return self.operation == "remove" or not history.removals
        return factor.name in ("random", "rank", "curve", "inverse")
