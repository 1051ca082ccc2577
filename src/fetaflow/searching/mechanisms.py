"""How much a model loses without each of its mechanisms."""

from dataclasses import replace

import pandas as pd

from fetaflow.inference import Choices, Fit
from fetaflow.inference.comparison import logs_in_order, ratio_with_interval
from fetaflow.inference.likelihood import NO_SHAPES, Likelihood
from fetaflow.inference.optimiser import climb
from fetaflow.models import Formula, Model, Term
from fetaflow.models.components import DEGREES
from fetaflow.models.formula import DEGREE, RANDOM

from .trials import SAMPLE

# Each mechanism, and what its components' weights depend on.
MECHANISMS = {
    "recent activity": ("recency", "activity"),
    "shared neighbours": ("closure",),
    "degree": (*DEGREES, "triangles", "inverse"),
    "age": ("age", "linear"),
    "returned links": ("reciprocal",),
    "likeness": ("group",),
    "the node itself": ("node",),
}


def mechanisms(found: Fit) -> pd.DataFrame:
    """For each mechanism, how many times as likely the model makes a choice with it than without it.

    Without it, its factors are left out, `random` and `degree` are on offer, and the weights are refitted.
    The held-out links are scored if there are any. Both steps use a sample of a long history.
    """
    training = Choices(found.training.history, SAMPLE)
    scored = Choices(found.held_out.history, SAMPLE) if found.held_out else training
    whole, rows = logs_in_order(scored, found.model), []
    for name, bases in MECHANISMS.items():
        formulas: dict[str, Formula] = {}
        for operation, sets in training.sets.items():
            parts = found.model.parts(operation) if sets.choices else []
            if any(
                _without(term, bases) != term for part in parts for weight, term in part.formula if weight
            ):
                reduced = [part._replace(formula=_reduced(part.formula, bases)) for part in parts]
                likelihood = Likelihood(training, operation, reduced)
                point, _ = climb(likelihood, likelihood.start(), NO_SHAPES, tolerance=1.0)
                formulas |= {part.key: part.formula for part in likelihood.parts_at(point)}
        if formulas:
            without: Model = found.model.with_formulas(formulas)
            rows.append((name, *ratio_with_interval(whole, logs_in_order(scored, without), scored.count)))
    table = pd.DataFrame(rows, columns=["mechanism", "ratio", "lower", "upper"])
    return table.sort_values("ratio", ascending=False, ignore_index=True)


def _without(term: Term, bases: tuple[str, ...]) -> Term:
    factors = tuple(f for f in term.factors if f.name == "random" or f.component.basis not in bases)
    return replace(term, factors=factors or RANDOM.factors)


def _reduced(formula: Formula, bases: tuple[str, ...]) -> Formula:
    terms = tuple(dict.fromkeys(_without(term, bases) for term in (RANDOM, DEGREE, *formula.terms)))
    return Formula(terms, (...,) * len(terms) if len(terms) > 1 else (1.0,))
