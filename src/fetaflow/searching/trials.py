"""One formula for each choice of an operation, fitted on most changes and judged on the others."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.fitting.clusters import block_error
from fetaflow.fitting.objective import Likelihood
from fetaflow.fitting.optimiser import climb
from fetaflow.likelihood import Choices
from fetaflow.likelihood.probabilities import choice_table
from fetaflow.models import Formula, Model, Term
from fetaflow.models.formula import RANDOM
from fetaflow.models.kinds import kind_of

from .candidates import Candidate

_STRETCHES, _FOLD = 100, 4  # every fourth of a hundred stretches of time is kept for validation
SAMPLE = 50_000  # changes of each operation: more cost time, and change few decisions
_FEWEST_CHANGES = 20
_FINAL_SAMPLE = 400_000
STANDARD_ERRORS = 2.0
_OVERWHELMING = 3
_KEPT_WEIGHT = 1e-9  # of a term that stays only because the user asked for it
LEAST_RANDOM = 1e-4  # the weight that keeps every choice possible
_LEAST_GAIN = 3e-4  # for each choice and each number added, in log-likelihood: 0.03% of c0

Mixtures = Mapping[str, Mapping[Candidate, float]]  # by key: each term and its weight


def model_of(mixtures: Mixtures, open_numbers: bool) -> Model:
    formulas = {}
    for key, terms in mixtures.items():
        total = sum(terms.values())
        weights = [... if open_numbers and len(terms) > 1 else weight / total for weight in terms.values()]
        formulas[key] = Formula(tuple(c.family if open_numbers else c.term for c in terms), tuple(weights))
    return Model.parse(formulas)


def searchable(choices: Choices) -> list[str]:
    """The operations that have enough changes to choose a formula by."""
    return [name for name, sets in choices.sets.items() if len(sets.rows) >= _FEWEST_CHANGES]


def with_stand_ins(asked: Mapping[str, Formula], start: Mapping[str, Formula]) -> tuple[Model, Model]:
    """An operation that was not searched takes the other's formula, where that is a single one."""
    searched = {key.partition(".")[0] for key in asked}
    borrowed = {
        name: start.get(other, Formula.of(RANDOM))
        for name, other in (("new", "inner"), ("inner", "new"))
        if name not in searched
    }
    return Model.parse({**asked, **borrowed}), Model.parse({**start, **borrowed})


def final_sample(training: Choices) -> Choices:
    """What chosen terms are fitted on."""
    return Choices(training.history, _FINAL_SAMPLE) if len(training.history) > _FINAL_SAMPLE else training


@dataclass(frozen=True)
class Trial:
    mixtures: Mixtures
    likelihood: Likelihood
    point: Array
    logs: Array

    @property
    def numbers(self) -> int:
        """Each formula beyond the first counts as one more."""
        return sum(part.formula.open_numbers + 1 for part in self.likelihood.parts) - 1


class Validator:
    """Fits and compares the trials of one operation."""

    def __init__(
        self,
        choices: Choices,
        operation: str,
        offered: Sequence[Candidate],
        kept: Mapping[str, Sequence[Candidate]] = {},
    ) -> None:
        """`kept` has, by key, the user's terms, which no trial may lose."""
        self.choices, self.operation = choices, operation
        self._kept = {key: {own.family for own in terms} for key, terms in kept.items()}
        changes = len(choices.sets[operation].rows)
        self.fitted = np.arange(changes) * min(_STRETCHES, changes) // changes % _FOLD != _FOLD - 1
        table = choice_table(choices, operation, (candidate.term for candidate in offered), often=True)
        sets = choices.sets[operation]
        self._random = table[RANDOM]
        self.table = {
            term: own
            for term, own in table.items()
            if term == RANDOM or not self._acts_as_random(own, sets.present)
        }
        self.least_weight = float(f"{max(1 / changes, LEAST_RANDOM):.1g}")
        self.least_gain = max(np.log(changes) / 2, _LEAST_GAIN * sets.choices)  # for each number added
        self._least_logs = np.log(self.least_weight * sets.null_probabilities())
        self.library = [candidate for candidate in offered if candidate.term in self.table]
        # A user's Python stays in the user's own thread.
        terms = [*self.table, *(own.term for own in chain(*kept.values()))]
        self.is_compiled = all(kind_of(term, choices.population).is_compiled for term in terms)

    def run(
        self, mixtures: Mixtures, near: Trial | None, free: Collection[Candidate] | None = (), steps: int = 6
    ) -> Trial:
        """Fit the weights, and the shapes of the `free` terms (None: all). Unused terms are left out."""
        start = model_of(mixtures, open_numbers=False)
        known = self.table | (near.likelihood.table if near else {})
        asked = model_of(mixtures, open_numbers=True).parts(self.operation)
        likelihood = Likelihood(self.choices, self.operation, asked, known, self.fitted)
        order = [(part.key, candidate) for part in asked for candidate in mixtures[part.key]]
        shapes = [
            place
            for place, shape in enumerate(likelihood.shapes, len(order))
            if free is None or order[shape.term][1] in free
        ]
        point = likelihood.point_of(start.parts(self.operation))
        point = climb(likelihood, point, np.array(shapes, np.int64), 0.3, steps, rough=True).point
        found: dict[str, dict[Candidate, float]] = {key: {} for key in mixtures}
        tables, is_renamed = likelihood.table_at(point), False
        for place, (key, candidate) in enumerate(order):
            if (is_kept := self.must_keep(key, candidate, mixtures)) or point[place] > 0:
                own = candidate._replace(term=likelihood.term_at(place, point))
                # It may have nodes in one choice and none in the other, as with two modes.
                may_be_idle = len(asked) > 1 and own.term != RANDOM and not is_kept
                slots = likelihood.masks[likelihood.part_of[place]] & likelihood.sets.present
                if may_be_idle and self._acts_as_random(tables[place], slots):
                    own, is_renamed = plain(RANDOM), True
                found[key][own] = found[key].get(own, 0.0) + (point[place] or _KEPT_WEIGHT)
        trial = Trial(found, likelihood, point, self.with_some_random(likelihood.logs(point)))
        is_same = sum(map(len, found.values())) == len(order) and not is_renamed
        return trial if is_same else self.run(found, trial, steps=0)

    def _acts_as_random(self, table: Array, slots: Array) -> bool:
        """A term with no node to give weight to does, and would be picked under a false name."""
        differs = (table != self._random) & slots
        return bool(np.count_nonzero(differs) <= 0.02 * np.count_nonzero(np.broadcast_to(slots, table.shape)))

    def must_keep(self, key: str, candidate: Candidate, mixtures: Mixtures) -> bool:
        """Whether the user asked for it. The search may add more of its family, which come later."""
        asked = self._kept.get(key, self._kept.get(self.operation, set()))
        return candidate.family in asked and candidate == next(
            own for own in mixtures[key] if own.family == candidate.family
        )

    def with_some_random(self, logs: Array) -> Array:
        """As with the little `random` that a chosen model keeps, so that one surprise decides nothing."""
        return np.logaddexp(logs, self._least_logs)

    def gain(self, new: Array, old: Array) -> tuple[float, float]:
        """What new log-probabilities add on the validation changes, and its standard error."""
        differences = (new - old)[~self.fitted]
        return float(differences.sum()), block_error(differences)

    def prefers(self, new: Trial, old: Trial) -> bool:
        """More numbers must earn their place both by BIC and in validation. Otherwise the shorter wins."""
        if new.numbers < old.numbers:
            return not self.prefers(old, new)
        added = new.numbers - old.numbers
        if not added:
            return bool(new.logs.sum() > old.logs.sum() + 1)
        gain, error = self.gain(new.logs, old.logs)
        whole = new.logs.sum() - old.logs.sum()
        least = self.least_gain
        # Bursts make the validation error large; overwhelming evidence overall needs only a gain there.
        needed = 0.0 if whole > _OVERWHELMING * added * least else STANDARD_ERRORS
        return bool(whole > added * least and gain > needed * error)

    def promising(self, trial: Trial) -> list[tuple[float, float, str, Candidate]]:
        """For each formula and candidate: about what it would gain, at what weight. The best come first."""
        likelihood, found = trial.likelihood, []
        sensitivity = likelihood.sensitivity(trial.point)[0]
        mixed = likelihood.mixed(trial.point)
        shares = np.array([0.01, 0.06, 0.3, 0.8], np.float32)
        for part, mask in zip(likelihood.parts, likelihood.masks, strict=True):
            weighted = sensitivity * mask
            slots = np.flatnonzero(mask.any(axis=1))
            present = np.einsum("sc,sc->c", weighted, mixed)
            both = 2 if part.first and part.second else 1  # a shared formula enters each change twice
            for candidate in self.library:
                table = self.table[candidate.term]
                change = sum(weighted[slot] * table[slot] for slot in slots) - present
                gains = both * np.log1p(
                    shares[:, None] * (change / both).clip(max=1e30).astype(np.float32)
                ).sum(axis=1)
                found.append((float(gains.max()), float(shares[gains.argmax()]), part.key, candidate))
        return sorted(found, key=lambda entry: -entry[0])


def plain(term: Term) -> Candidate:
    return Candidate(term, term)
