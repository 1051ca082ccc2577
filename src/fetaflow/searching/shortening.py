"""For one operation, the best formulas of each length: a floating search, which adds terms and drops them.

Terms are tried with their shapes held, which needs no replay. Only a formula that is taken has them fitted.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from fetaflow.likelihood import Choices
from fetaflow.models import Factor, Model, Term
from fetaflow.models.formula import RANDOM
from fetaflow.models.kinds import kind_of

from .candidates import Candidate, simpler
from .library import library
from .stepping import Stepper
from .trials import Mixtures, Trial, Validator, plain

# The search picks their bounds from a list, so no interval would cover those numbers.
_WITH_HIDDEN_NUMBERS = ("degree_range", "degree_capped")
_DROPS_TRIED = 2
_EXCHANGES_TRIED = 2
_MOST_ROUNDS = 20
CLEAR_GAIN = 3.0  # in log-likelihood
_LEAST_STEP = 1.0  # in log-likelihood: a formula that gains less over one as short is no better


def length(mixtures: Mixtures) -> int:
    """The numbers that a reader is shown: each weight of a mixture, and each shape."""
    return sum(
        len(terms) * (len(terms) > 1) + sum(len(own.family.shapes) for own in terms)
        for terms in mixtures.values()
    )


class Shortener:
    def __init__(self, choices: Choices, operation: str, found: Mixtures) -> None:
        """`found` has the search's terms, which are on offer too."""
        self.validator = Validator(choices, operation, _offered(choices, operation, found))
        self.validator.fitted[:] = True
        self.operation, self.best = operation, dict[int, Trial]()  # by length

    def explore(self, longest: int, least_gain: float) -> None:
        """Fill `best`. A formula is lengthened for as long as a number gains `least_gain`."""
        for keys in self._layouts():
            self._follow(
                self.validator.run({key: {plain(RANDOM): 1.0} for key in keys}, None), longest, least_gain
            )

    def fitted(self, mixtures: Mixtures, near: Trial | None = None) -> Trial:
        """With its shapes fitted. It enters `best`, if it is that."""
        trial = self.validator.run(mixtures, near, None, steps=5)
        _enter(self.best, trial)
        return trial

    def refined(self, mixtures: Mixtures, price: float) -> Trial:
        """With terms dropped or exchanged, for as long as that clearly pays at this price for a number."""

        def worth(own: Trial) -> float:
            return float(own.logs.sum()) - price * length(own.mixtures)

        trial = self.fitted(mixtures)
        while options := list(self._exchanges(trial)):
            best = max(options, key=worth)
            best = self.fitted(best.mixtures, best)
            if worth(best) <= worth(trial) + CLEAR_GAIN * (length(best.mixtures) >= length(trial.mixtures)):
                break
            trial = best
        return self._plainest(trial)

    def _plainest(self, trial: Trial) -> Trial:
        """A constant, as in `degree_capped(100)`, was picked from a list: it must clearly gain to stay."""
        least = trial.logs.sum() - CLEAR_GAIN
        for key, terms in trial.mixtures.items():
            for own in terms:
                if (plainer := _without_constant(own)) and own in (now := trial.mixtures[key]):
                    changed = _without(now, own) | {plainer: now[own] + now.get(plainer, 0.0)}
                    other = self.validator.run({**trial.mixtures, key: changed}, trial, [plainer])
                    trial = other if other.logs.sum() > least else trial
        return trial

    def _exchanges(self, trial: Trial) -> Iterator[Trial]:
        """Terms that are alike can only be told apart once their shapes are fitted."""
        missed = self.validator.promising(trial)
        for key, terms in trial.mixtures.items():
            for own, weight in terms.items():
                rest = _without(terms, own)
                mixtures = {**trial.mixtures, key: rest or {plain(RANDOM): 1.0}}
                yield (without := self.validator.run(mixtures, trial, rest, 2))
                rankings = missed, self.validator.promising(without)
                for other in dict.fromkeys(one for each in rankings for one in _leaders(each, key, own)):
                    mixtures = {**trial.mixtures, key: rest | {other: weight}}
                    yield self.validator.run(mixtures, trial, [other], 3)

    def model(self, trial: Trial, open_numbers: bool) -> Model:
        """With the little `random` that the search would give it."""
        stepper = Stepper(self.validator)
        stepper.best = trial
        return stepper.model(open_numbers)

    def _layouts(self) -> list[tuple[str, ...]]:
        name = self.operation
        if name != "new":
            return [(name,), (f"{name}.first", f"{name}.second")]
        mirrored = self.validator.choices.sets[name].mirrored
        return [(name,), (name, "new.in")] if 0 < mirrored.mean() < 1 else [(name,)]

    def _follow(self, trial: Trial, longest: int, least_gain: float) -> None:
        path: dict[int, Trial] = {}  # as `best`, for these keys
        _enter(self.best, trial)
        for _ in range(_MOST_ROUNDS):
            _enter(path, trial)
            options = list(self._additions(trial))
            options += [swapped for own in options for swapped in self._drops(own)]
            options = [own for own in options if length(own.mixtures) <= longest and _beats(own, path)]
            worths = [_worth(own, trial) for own in options]
            if not options or (worth := max(worths)) < least_gain:
                return
            chosen = options[worths.index(worth)]
            trial = self._pruned(self.fitted(chosen.mixtures, chosen), path, max(least_gain, worth / 2))

    def _pruned(self, trial: Trial, path: dict[int, Trial], least_gain: float) -> Trial:
        """Without the numbers that a new term has left little to do."""
        _enter(path, trial)
        while options := [own for own in self._shorter(trial) if _beats(own, path)]:
            nearest = max(options, key=lambda own: own.logs.sum())
            _enter(path, shorter := self.fitted(nearest.mixtures, nearest))
            if _worth(trial, shorter) > least_gain:
                break
            trial = shorter
        return trial

    def _additions(self, trial: Trial) -> Iterator[Trial]:
        """For each formula, the most promising term with no shape, with one, and with two."""
        seen = set()
        for _, weight, key, candidate in self.validator.promising(trial):
            kind = key, len(candidate.family.shapes)
            if kind not in seen and _can_act(key, candidate) and candidate not in trial.mixtures[key]:
                seen.add(kind)
                terms = {**trial.mixtures[key], candidate: weight / (1 - weight)}
                yield self.validator.run({**trial.mixtures, key: terms}, trial, steps=4)

    def _drops(self, trial: Trial) -> Iterator[Trial]:
        """Without each of the terms whose loss costs least before the other weights make up for it."""
        quick = [
            self.validator.run({**trial.mixtures, key: _without(terms, own)}, trial, steps=0)
            for key, terms in trial.mixtures.items()
            for own in terms
            if len(terms) > 1
        ]
        for own in sorted(quick, key=lambda own: -own.logs.sum())[:_DROPS_TRIED]:
            yield self.validator.run(own.mixtures, own, steps=3)

    def _shorter(self, trial: Trial) -> Iterator[Trial]:
        yield from self._drops(trial)
        for key, terms in trial.mixtures.items():
            for own in terms:
                for plainer in simpler(own):
                    if len(plainer.family.shapes) < len(own.family.shapes):
                        changed = _without(terms, own) | {plainer: terms[own] + terms.get(plainer, 0.0)}
                        yield self.validator.run({**trial.mixtures, key: changed}, trial, steps=2)


def _leaders(ranked: list[tuple[float, float, str, Candidate]], key: str, but: Candidate) -> list[Candidate]:
    """For one formula, the most promising terms of different families."""
    found: dict[Term, Candidate] = {}
    for gain, _, place, own in ranked:
        if gain > CLEAR_GAIN and place == key and own.family != but.family and _can_act(key, own):
            found.setdefault(own.family, own)
    return list(found.values())[:_EXCHANGES_TRIED]


def _without_constant(candidate: Candidate) -> Candidate | None:
    """With `degree` for `degree_capped`, or `recency` for a damped `activity`; None if it has neither."""

    def plainer(term: Term) -> Term:
        first, *rest = term.factors
        if first.name == "degree_capped":
            first = Factor("degree")
        elif first.name == "activity" and first.arguments[1] != 1:
            first = replace(first, name="recency", arguments=first.arguments[:1])
        return Term((first, *rest))

    return found if (found := Candidate(*map(plainer, candidate))) != candidate else None


def _can_act(key: str, candidate: Candidate) -> bool:
    """A first choice has no chooser."""
    return not (key.endswith("first") and kind_of(candidate.term).needs_chooser)


def _without(terms: Mapping[Candidate, float], gone: Candidate) -> dict[Candidate, float]:
    return {own: weight for own, weight in terms.items() if own != gone}


def _worth(longer: Trial, shorter: Trial) -> float:
    """The gain for each number added. A swap that adds none counts as half a number."""
    added = length(longer.mixtures) - length(shorter.mixtures)
    return float(longer.logs.sum() - shorter.logs.sum()) / max(added, 0.5)


def _beats(trial: Trial, best: dict[int, Trial]) -> bool:
    """Whether it is better than every formula that is no longer."""
    size = length(trial.mixtures)
    rivals = [own.logs.sum() + _LEAST_STEP * (other == size) for other, own in best.items() if other <= size]
    return bool(trial.logs.sum() > max(rivals, default=-math.inf))


def _enter(best: dict[int, Trial], trial: Trial) -> None:
    if _beats(trial, best):
        best[length(trial.mixtures)] = trial


def _offered(choices: Choices, operation: str, found: Mixtures) -> list[Candidate]:
    usual = library(choices, operation, ())
    # The search reaches these by simplifying, which a formula at its limit of length has no room for.
    plainer = [other for own in usual for other in simpler(own)]
    every = [*usual, *plainer, *(own for terms in found.values() for own in terms)]
    open_to_view = (own for own in every if not any(f.name in _WITH_HIDDEN_NUMBERS for f in own.term.factors))
    return list(dict.fromkeys(map(_as_replayed, open_to_view)))


def _as_replayed(candidate: Candidate) -> Candidate:
    """A shape that is fitted on a log scale comes back in its last digit changed, and would be replayed."""
    values = zip(candidate.family.shapes, candidate.family.shapes_in(candidate.term), strict=True)
    return candidate._replace(
        term=candidate.family.with_shapes(
            math.exp(math.log(x)) if shape.logarithmic else x for shape, x in values
        )
    )
