"""What a fit loses without each of its terms, factors and effects, and whether that could be chance."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from scipy.special import chdtrc

from fetaflow.compiled.arrays import Array
from fetaflow.errors import FetaflowError
from fetaflow.likelihood import Choices
from fetaflow.models import Factor, Formula, Model, Part, Term
from fetaflow.models.formula import RANDOM
from fetaflow.progress import shows_progress

from .comparison import Comparison
from .estimates import Z_95
from .fits import NOT_CONVERGED, Fit
from .objective import Likelihood
from .optimiser import climb
from .support import possible_start, with_every_term

COLUMNS = [
    "operation",
    "term",
    "dropped",
    "kind",
    "loss",
    "lower",
    "upper",
    "deviance",
    "df",
    "p_value",
    "note",
]
_TOLERANCE = 1e-3  # in log-likelihood
_WHOLE, _SHORTER = "whole", "shorter"


class _Drop(NamedTuple):
    place: int  # of its term, among all of the operation's
    kind: str
    dropped: str
    left: Term | None  # what stays of the term


class _Reduced(NamedTuple):
    model: Model
    df: int  # the fitted numbers that it lacks
    converged: bool


@shows_progress("Testing terms")
def drop_terms(fit: Fit) -> pd.DataFrame:
    """Drop each term of a mixture, each factor of a product and each effect in `exp`, and fit the rest again.

    `loss` is in log-likelihood for each of the operation's choices, with a 95% interval that is clustered by
    node and by time. It is that of the held-out links, if the fit has any. `deviance` is what the drop adds
    on the fitted links, and `df` how many fitted numbers it saves. `p_value` is the chance of so large a
    deviance if the shorter model is true. It allows for a weight that can't go below 0, for shapes that go
    with their term, and for nodes that differ.

    Terms that a search chose have passed a test on these links already. So for a search's result, `p_value`
    is from the held-out links, and missing without them.

    Parameters
    ----------
    fit : a fit. Numbers that its model gave stay as given.

    >>> import fetaflow as ff
    >>> history = ff.grow("0.5*degree + 0.5*random", nodes=3000, outer={"new": 2}, seed=1)
    >>> tests = drop_terms(ff.fit(history, {"new": "degree + random + doubleton"}))
    >>> tests[tests.p_value < 0.05].dropped.tolist()
    ['degree', 'random']
    """
    if not isinstance(fit, Fit):
        raise FetaflowError(f"drop_terms takes a fit, not a {type(fit).__name__}: call fit(history, model).")
    operations = [name for name in fit.asked.operations if fit.training.sets[name].choices]
    return pd.DataFrame([row for name in operations for row in _tests(fit, name)], columns=COLUMNS)


def _tests(fit: Fit, operation: str) -> Iterator[tuple[Any, ...]]:
    whole = Likelihood(fit.training, operation, fit.asked.parts(operation))
    if not (drops := list(_drops(whole))):
        return
    peak = fit.points.get(operation, whole.start())
    whole.table_at(peak)
    held_out = fit.held_out if fit.held_out and fit.held_out.sets[operation].choices else None
    scored, of_term = held_out or fit.training, {}
    for drop in drops:
        model, df, converged = _refit(whole, peak, drop, fit.model)
        # A test asks what the nodes would add under the shorter model. Under the longer one, a few
        # influential nodes would seem to agree with it, only because it was fitted to them.
        gain, reach = _loss(fit.training, operation, fit.model, model, assumed=_SHORTER)
        loss, loss_reach = _loss(scored, operation, fit.model, model)
        if type(fit) is Fit:
            p_value = _p_value(gain, reach / Z_95, df, on_boundary=drop.kind == "term")
        else:
            p_value = _p_value(loss, loss_reach / Z_95, 0) if held_out else math.nan
        if drop.kind == "term":
            of_term[drop.place] = p_value
        else:  # in a term that has no weight, a factor's numbers are free to fit noise
            p_value = np.maximum(p_value, of_term.get(drop.place, 0.0))
        note = ""
        if not converged or fit.converged is False:
            p_value, note = math.nan, NOT_CONVERGED
        elif not np.isfinite([gain, loss]).all():
            is_needed = gain > -math.inf and loss > -math.inf
            note = f"some choices are impossible {'without' if is_needed else 'even with'} it"
        key, term = whole.parts[whole.part_of[drop.place]].key, str(whole.named[drop.place])
        interval = (loss + np.array([0, -loss_reach, loss_reach])) / scored.sets[operation].choices
        yield key, term, drop.dropped, drop.kind, *interval, 2 * gain, df, p_value, note


def _drops(whole: Likelihood) -> Iterator[_Drop]:
    for place, (term, named) in enumerate(zip(whole.terms, whole.named, strict=True)):
        is_mixed = np.count_nonzero(whole.part_of == whole.part_of[place]) > 1
        if is_mixed:
            yield _Drop(place, "term", str(named), None)
        for at, (factor, written) in enumerate(zip(term.factors, named.factors, strict=True)):

            def with_factor(*instead: Factor, at: int = at, term: Term = term) -> Term:
                return Term((*term.factors[:at], *instead, *term.factors[at + 1 :]) or RANDOM.factors)

            effects = list(_without_each_effect(factor))
            if factor.name not in ("random", "rate") and (len(term.factors) > 1 or not is_mixed):
                yield _Drop(place, "factor", str(written), with_factor())
            for effect, shorter in effects:
                yield _Drop(place, "effect", effect, with_factor(shorter))


def _without_each_effect(factor: Factor) -> Iterator[tuple[str, Factor]]:
    if factor.name == "exp" and len((predictor := factor.arguments[0]).effects) > 1:
        for at, effect in enumerate(predictor.effects):
            rest = (own[:at] + own[at + 1 :] for own in (predictor.coefficients, predictor.effects))
            yield str(effect), replace(factor, arguments=(type(predictor)(*rest),))


def _refit(whole: Likelihood, peak: Array, drop: _Drop, model: Model) -> _Reduced:
    """The model without what is dropped, fitted from the whole one's peak."""
    parts, origins = _shorter_parts(whole, drop)
    df = sum(
        old.formula.open_numbers - new.formula.open_numbers
        for old, new in zip(whole.parts, parts, strict=True)
    )
    if drop.left is None and peak[drop.place] == 0:
        return _Reduced(model, df, True)
    likelihood = Likelihood(whole.choices, whole.operation, parts, whole.table)
    point, shapes = likelihood.start(), np.arange(len(origins), len(likelihood.owner))
    for part in range(len(parts)):
        own = np.flatnonzero((likelihood.part_of == part) & likelihood.open_weights)
        if (before := peak[origins[own]]).any():
            point[own] = before * point[own].sum() / before.sum()
    known = {(own.term, own.parameter.name): at for at, own in enumerate(whole.shapes, len(whole.terms))}
    for at, shape in zip(shapes, likelihood.shapes, strict=True):
        if (origin := known.get((origins[shape.term], shape.parameter.name))) is not None:
            point[at] = peak[origin]
    point = possible_start(likelihood, with_every_term(likelihood, point), shapes)
    found = climb(likelihood, point, shapes, _TOLERANCE)
    formulas = {part.key: part.formula for part in likelihood.parts_at(found.point)}
    return _Reduced(model.with_formulas(formulas), df, found.converged)


def _shorter_parts(whole: Likelihood, drop: _Drop) -> tuple[list[Part], Array]:
    """The parts after a drop, and the place that each of their terms had."""
    parts: list[Part] = []
    origins: list[int] = []
    for number, part in enumerate(whole.parts):
        entries = dict(zip(np.flatnonzero(whole.part_of == number).tolist(), part.formula, strict=True))
        if drop.place in entries:
            weight, _ = entries.pop(drop.place)
            # What is left of a product may be in the mixture already.
            is_twin = (
                weight is ... and drop.left and not drop.left.shapes and (..., drop.left) in entries.values()
            )
            if drop.left and not is_twin:
                entries = dict(sorted((entries | {drop.place: (weight, drop.left)}).items()))
        weights, terms = zip(*entries.values(), strict=True)
        if ... not in weights and not math.isclose(total := sum(weights), 1):
            weights = tuple(weight / total if total else 1 / len(terms) for weight in weights)
        parts.append(part._replace(formula=Formula(terms, weights)))
        origins += entries
    return parts, np.array(origins)


def _loss(
    choices: Choices, operation: str, whole: Model, shorter: Model, assumed: str | None = None
) -> tuple[float, float]:
    """The log-likelihood that the shorter model lacks, and half the width of its 95% interval."""
    if shorter == whole:
        return 0.0, 0.0
    models = {_WHOLE: (choices, whole), _SHORTER: (choices, shorter)}
    return Comparison(models, [operation], assumed).difference(_WHOLE, _SHORTER)


def _p_value(gain: float, error: float, df: int, on_boundary: bool = False) -> float:
    """From the longer model's gain in log-likelihood, and that gain's robust standard error.

    With `df` more numbers, twice the gain is chi-square if the model is right, and is then also the error
    squared. Dividing by their ratio allows for what the model lacks. With no more numbers, neither model
    holds the other, and the gain is a sum like any other (Vuong's test).
    """
    if not np.isfinite(gain):
        return 0.0 if gain > 0 else math.nan
    if gain <= _TOLERANCE:
        return 1.0
    statistic = min(2 * gain, ((2 if df else 1) * gain / error) ** 2 if error else math.inf)
    # By chance a weight is 0 half the time. A shape gives it many tries, so then it gets no such credit.
    is_one_sided = df == 0 or (on_boundary and df == 1)
    return float(chdtrc(max(df, 1), statistic)) / (2 if is_one_sided else 1)
