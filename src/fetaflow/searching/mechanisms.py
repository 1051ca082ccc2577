"""How much a model loses without each of its mechanisms, and what each gains alone."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from fetaflow.fitting import Fit
from fetaflow.fitting.comparison import Comparison
from fetaflow.fitting.objective import Likelihood
from fetaflow.fitting.optimiser import climb
from fetaflow.likelihood import Choices
from fetaflow.models import Factor, Formula, Part, Term
from fetaflow.models.components import DEGREES, Basis, Mechanism
from fetaflow.models.formula import DEGREE, RANDOM
from fetaflow.models.kinds import mechanism_of
from fetaflow.progress import shows_progress

from .library import library
from .trials import LEAST_RANDOM, SAMPLE

COLUMNS = ["mechanism", "ratio", "lower", "upper", "alone", "alone_lower", "alone_upper"]
_STEPS = 30
_WHOLE, _NOTHING = "", "random"  # the names of no mechanism


@shows_progress("Weighing mechanisms")
def mechanisms(found: Fit) -> pd.DataFrame:
    """For each mechanism, how many times as likely the model makes a choice with it than without it; and
    how many times as likely it makes one `alone` as random choice does.

    Without it, its factors are left out, `random` and `degree` are on offer, and the weights and
    coefficients are refitted.
    Alone, only its factors stay. Mechanisms overlap, as activity contains degree: the first figure gives
    what they share to neither, and the second to both.
    The held-out links are scored if there are any. Both steps use a sample of a long history.
    """
    training = Choices(found.training.history, SAMPLE)
    scored = Choices(found.held_out.history, SAMPLE) if found.held_out else training
    parts = {name: found.model.parts(name) for name, sets in training.sets.items() if sets.choices}
    used = {name: _used(own) for name, own in parts.items()}
    listed = sorted(set().union(*used.values()))
    nothing = {part.key: Formula.of(RANDOM) for own in parts.values() for part in own}
    models = {_WHOLE: found.model, _NOTHING: found.model.with_formulas(nothing)}
    for mechanism in listed:
        without: dict[str, Formula] = {}
        alone = dict(nothing)
        for name, own in parts.items():
            if mechanism in used[name]:
                without |= _refitted(training, name, [_without(part, mechanism) for part in own])
            if mechanism in used[name] or mechanism == mechanism_of("degree"):
                offered = _shapes_of_degree(training, name) if mechanism == mechanism_of("degree") else []
                alone |= _refitted(training, name, [_alone(part, mechanism, offered) for part in own])
        models[mechanism.name] = found.model.with_formulas(without)
        models[f"{mechanism.name} alone"] = found.model.with_formulas(alone)
    comparison = Comparison({name: (scored, model) for name, model in models.items()})
    rows = [
        (name, *comparison.ratio(_WHOLE, name), *comparison.ratio(f"{name} alone", _NOTHING))
        for name, _ in listed
    ]
    return pd.DataFrame(rows, columns=COLUMNS).sort_values("ratio", ascending=False, ignore_index=True)


def _used(parts: list[Part]) -> set[Mechanism]:
    """Activity counts links, so where it is used, degree is too."""
    terms = [term for part in parts for weight, term in part.formula if weight]
    names = {factor.name for term in terms for factor in term.parts} - {"random", "rate"}
    return set(map(mechanism_of, names | {"degree" for term in terms if term.uses(Basis.ACTIVITY)}))


def _refitted(training: Choices, operation: str, parts: list[Part]) -> dict[str, Formula]:
    asked = [
        part._replace(
            formula=replace(part.formula, terms=tuple(map(Term.with_open_coefficients, part.formula.terms)))
        )
        for part in parts
    ]
    likelihood = Likelihood(training, operation, asked)
    peak = climb(
        likelihood, likelihood.start(), np.arange(len(likelihood.terms), len(likelihood.owner)), 1.0, _STEPS
    )
    # As in the whole model, a little `random` stays, so that one surprise among later links decides nothing.
    weights = peak.point[: len(likelihood.terms)]
    weights[:] = np.maximum(weights, [LEAST_RANDOM * (term == RANDOM) for term in likelihood.terms])
    weights /= np.bincount(likelihood.part_of, weights)[likelihood.part_of]
    return {part.key: part.formula for part in likelihood.parts_at(peak.point)}


def _shapes_of_degree(training: Choices, operation: str) -> list[Term]:
    """The model's own factors of degree only correct its other mechanisms, so alone it gets these."""
    return [
        own.term
        for own in library(training, operation, ())
        if own.term.goes_by(*DEGREES) and own.term.factors[0].name not in ("degree_range", "pfp")
    ]


def _without(part: Part, mechanism: Mechanism) -> Part:
    return _reduced(part, (DEGREE,), lambda factor: mechanism_of(factor.name) != mechanism)


def _alone(part: Part, mechanism: Mechanism, offered: list[Term]) -> Part:
    return _reduced(part, offered, lambda f: mechanism_of(f.name) == mechanism and f.name != "curve")


def _reduced(part: Part, offered: Iterable[Term], stays: Callable[[Factor], bool]) -> Part:
    def reduced(term: Term) -> Term:
        return term.without(lambda factor: factor.name in ("random", "rate") or not stays(factor))

    terms = tuple(dict.fromkeys(map(reduced, (RANDOM, *offered, *part.formula.terms))))
    return part._replace(formula=Formula(terms, (...,) * len(terms) if len(terms) > 1 else (1.0,)))
