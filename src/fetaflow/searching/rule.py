"""The rule: the shortest formula that keeps nearly all of a searched model's gain.

It is chosen and fitted on the training links alone. Held-out links only score it.
"""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from fetaflow.compiled.threads import parallel_map
from fetaflow.fitting import Fit
from fetaflow.fitting.fits import fit_split
from fetaflow.likelihood import Choices
from fetaflow.likelihood.scores import logs_by_operation
from fetaflow.models import Formula, Model
from fetaflow.models.rounding import rounded
from fetaflow.progress import shows_progress

from .candidates import Candidate
from .shortening import CLEAR_GAIN, Shortener, length
from .trials import Mixtures, Trial, final_sample, searchable, with_stand_ins

MOST_NUMBERS = 15
_LEAST_SHARE = 0.002  # of the whole gain, which each number must add
_PRICE_OF_CHOOSING = 4.0  # beside BIC's: about what the best of 100 useless terms gains
_SAMPLE = 20_000  # changes of each operation

COLUMNS = ["parameters", "role", "c0", "kept", "holdout_c0", "holdout_kept", "formula"]


class _Option(NamedTuple):
    """One operation's formulas."""

    asked: Model
    start: Model
    length: int
    value: float  # about its log-likelihood on all the training links


@shows_progress("Shortening")
def shortened(found: Fit, untuned: Mixtures) -> tuple[Fit, pd.DataFrame]:
    """The rule's fit, and a row of `COLUMNS` for the best formula of each length.

    `untuned` is what the search had before tuning, if that is known. Where that is short already, the data
    show nothing more: the rule is then no longer, and keeps each term that gains more than chance could.
    """
    training = found.training
    sample = Choices(training.history, _SAMPLE)
    is_short = bool(untuned) and length(untuned) <= MOST_NUMBERS
    chance = np.log(training.count) / 2 + _PRICE_OF_CHOOSING
    price = chance if is_short else max(chance, _LEAST_SHARE * _gain(found.scores))
    searched = {
        name: {key: terms for key, terms in untuned.items() if key.startswith(name)}
        for name in searchable(sample)
    }
    shorteners = {name: Shortener(sample, name, own) for name, own in searched.items()}

    def options_of(name: str) -> list[_Option]:
        own, shortener = searched[name], shorteners[name]
        scale = training.sets[name].choices / sample.sets[name].choices
        shortener.explore(length(own) if is_short else MOST_NUMBERS, price / scale)
        best = [_option(shortener, trial, scale) for trial in shortener.best.values()]
        if is_short:
            kept = _option(shortener, shortener.refined(own, price / scale), scale)
            best.append(kept._replace(value=kept.value + scale * CLEAR_GAIN))
        return best

    rows = len(sample.history) * all(own.validator.is_compiled for own in shorteners.values())
    options = dict(zip(searched, parallel_map(options_of, searched, rows), strict=True))
    joined = [
        dict(zip(options, parts, strict=True))
        for parts in product(*options.values())
        if sum(own.length for own in parts) <= MOST_NUMBERS
    ]
    chosen = max(joined, key=lambda parts: sum(own.value - price * own.length for own in parts.values()))
    rule = fit_split(training, found.held_out, *_asked_and_start(training, chosen), final_sample(training))
    if (settled := _without_boundaries(rule)) != (rule.asked, rule.model):
        rule = fit_split(training, found.held_out, *settled, final_sample(training))
    return rule, _table(found, rule, _frontier(joined))


def mixtures_of(asked: Model, start: Model) -> Mixtures:
    return {
        key: {
            Candidate(family, term): weight
            for family, (weight, term) in zip(own.terms, start.formulas[key], strict=True)
        }
        for key, own in asked.formulas.items()
    }


def _option(shortener: Shortener, trial: Trial, scale: float) -> _Option:
    asked, start = (shortener.model(trial, open_numbers) for open_numbers in (True, False))
    return _Option(asked, start, length(trial.mixtures), scale * float(trial.logs.sum()))


def _models(parts: Mapping[str, _Option]) -> tuple[Model, Model]:
    asked: dict[str, Formula] = {}
    start: dict[str, Formula] = {}
    for own in parts.values():
        asked |= own.asked.formulas
        start |= own.start.formulas
    return with_stand_ins(asked, start)


def _asked_and_start(training: Choices, parts: Mapping[str, _Option]) -> tuple[Model, Model]:
    """An operation with no choices is asked for in the other's words, and so takes over the other's fit."""
    asked, start = _models(parts)
    for name, other in (("new", "inner"), ("inner", "new")):
        if name not in parts:
            is_idle = not training.sets[name].choices and other in asked.formulas
            stand_in = asked.formulas[other] if is_idle else rounded(start).formulas[name]
            asked = asked.with_formulas({name: stand_in})
    return asked, start


def _without_boundaries(rule: Fit) -> tuple[Model, Model]:
    """A number on its boundary has no interval. So a term of weight 0 goes, and a lone shape is fixed."""
    shapes = rule.parameters[rule.parameters["parameter"] != "weight"]
    asked, start = {}, {}
    for key, fitted in rule.model.formulas.items():
        at_bound = iter(shapes.loc[shapes["operation"] == key, "note"] == "on the boundary")
        kept = []
        for (given, family), (weight, term) in zip(rule.asked.formulas[key], fitted, strict=True):
            if [next(at_bound, False) for _ in family.shapes] == [True]:
                family = term = term.rounded()
            kept += [(given, family, weight, term)] * bool(weight)
        givens, families, weights, terms = zip(*kept, strict=True)
        asked[key] = Formula(families, weights if givens.count(...) == 1 else givens)
        start[key] = Formula(terms, weights)
    return Model(asked), Model(start)


def _parameters(parts: Mapping[str, _Option]) -> int:
    return sum(formula.open_numbers for own in parts.values() for formula in own.asked.formulas.values())


def _frontier(joined: list[dict[str, _Option]]) -> list[dict[str, _Option]]:
    """Those that beat all with as few parameters, the shortest first."""

    def value(parts: Mapping[str, _Option]) -> float:
        return sum(own.value for own in parts.values())

    found: list[dict[str, _Option]] = []
    for parts in sorted(joined, key=lambda parts: (_parameters(parts), -value(parts))):
        if not found or value(parts) > value(found[-1]):
            found.append(parts)
    return found


def _gain(scores: pd.DataFrame) -> float:
    """In log-likelihood, over random choice."""
    return float(-scores.loc["overall", "null_deviance"] / 2)


def _counted(fit: Fit) -> int:
    """The numbers that its AIC charges for, which include those that tuning settled."""
    aic, deviance = fit.scores.loc["overall", ["aic", "deviance"]].tolist()
    return round((aic - deviance) / 2) if np.isfinite(deviance) else len(fit.parameters)


def _table(full: Fit, rule: Fit, frontier: list[dict[str, _Option]]) -> pd.DataFrame:
    sides = [side for side in (full.training, full.held_out) if side]

    @cache
    def gains(operation: str, text: str) -> np.ndarray:
        """Most rows share an operation's formula with the row before."""
        logs = [logs_by_operation(side, Model.parse(text), [operation])[operation].sum() for side in sides]
        return np.array(logs) - [side.sets[operation].null_log_likelihood for side in sides]

    def of_fit(fit: Fit, role: str) -> tuple[int, str, np.ndarray, str]:
        tables = [own for own in (fit.scores, fit.holdout_scores) if own is not None]
        return _counted(fit), role, np.array(list(map(_gain, tables))), str(fit.model)

    rows = [of_fit(rule, "rule"), of_fit(full, "full")]
    for parts in frontier:
        if _parameters(parts) != rows[0][0]:
            model = rounded(_models(parts)[1])
            gain = sum(
                gains(name, _of_operation(model, name))
                for name in model.operations
                if name != "remove" or name in parts
            )
            rows.append((_parameters(parts), "", np.array(gain), str(model)))
    count, role, gained, formula = zip(*rows, strict=True)
    table = pd.DataFrame({"parameters": count, "role": role, "formula": formula})
    for prefix, side, own in zip(("", "holdout_"), sides, np.array(gained).T, strict=False):
        # A share of a gain means nothing unless there is one.
        table[f"{prefix}c0"], table[f"{prefix}kept"] = (
            np.exp(own / side.count),
            own / (own[1] if own[1] > 1e-6 else np.nan),
        )
    return table.sort_values("parameters", kind="stable", ignore_index=True).reindex(columns=COLUMNS)


def _of_operation(model: Model, operation: str) -> str:
    return str(Model({key: own for key, own in model.formulas.items() if key.startswith(operation)}))
