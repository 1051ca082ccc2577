"""A model in plain sentences: who is chosen, by what, how often, and on what time scale."""

import math
from collections import defaultdict

import pandas as pd
from markupsafe import Markup

from fetaflow.durations import SECONDS_IN
from fetaflow.models import Factor, Formula, Model, Term
from fetaflow.models.formula import RANDOM
from fetaflow.models.kinds import kind_of, mechanism_of
from fetaflow.report.study import Study
from fetaflow.report.vocabulary import YES_OR_NO, factor_words, for_modes, half_life_of, time_scale
from fetaflow.report.wording import code, listed, odds, percent

# What follows the words of a term that has this factor.
REMARKS = {
    "common_neighbours": "closing a triangle",
    "reciprocal": "if any has",
    "rate": "which also sets how often it acts",
}
LEFT_OUT = Markup("in a way that only the full model tells")
LEAST_SHARE = 0.005  # a search adds as much `random` only so that no choice is impossible
MOST_PIECES = 4  # of one formula, beyond which a sentence is hard to follow
MOST_ODDS = 5  # likewise, of the effects in one `exp`
CLOSURE = Term((Factor("common_neighbours", (0.0,)),))

Alike = dict[str, list[tuple[float, Term]]]  # by their words: terms, with their weights


def rule_sentences(
    study: Study, model: Model, operations: list[str], full: Model | None = None
) -> list[Markup]:
    """One for each of the operations. The model does not switch; `full` is what it was shortened from."""
    how = {
        key: LEFT_OUT if full and _is_left_out(key, formula, full) else _chosen(study, key, formula)
        for key, formula in model.formulas.items()
        if key.partition(".")[0] in operations
    }
    if len(how) > 1 and len(set(how.values())) == 1 and sorted(operations) == ["inner", "new"]:
        return [Markup("Every node is chosen {}.").format(*set(how.values()))]
    clauses = defaultdict(list)
    for key, text in how.items():
        subject = _subjects(study, model).get(key, f"where the chooser has {key.rpartition('.')[2]} links,")
        clauses[key.partition(".")[0]].append(Markup("{} {}").format(subject, text))
    return [Markup("; ").join(own) + "." for own in clauses.values()]


def without_estimate(parameters: pd.DataFrame) -> list[Markup]:
    """A sentence for each of a fit's numbers that is only where the optimiser happened to stop."""
    return [
        Markup("Read nothing into the size of {} in {} ({}).").format(
            code(row.parameter), row.operation, row.note
        )
        for row in parameters.itertuples()
        if row.std_error == math.inf
    ]


def _is_left_out(key: str, formula: Formula, full: Model) -> bool:
    """A rule spends no number on a rare choice, which does not make that choice random."""
    keys = (
        [key]
        if key in full.formulas
        else [own for own in full.formulas if own.startswith(key) or key.startswith(own)]
    )
    return _is_random(formula) and not all(_is_random(full.formulas[own]) for own in keys)


def _is_random(formula: Formula) -> bool:
    return sum(weight for weight, term in formula if term != RANDOM) < LEAST_SHARE


def _subjects(study: Study, model: Model) -> dict[str, str]:
    first, second = "the first end", "the other"
    if study.directed:
        by_target = study.counts.get("acts") == "target"
        first, second = ("the target", "its source") if by_target else ("the source", "its target")
    found = {
        "new": f"A newcomer's {'target' if 'new.in' in model.formulas else 'partner'} is chosen",
        "new.in": "a node that links to a newcomer,",
        "inner": "Between existing nodes, each end is chosen",
        "inner.first": f"Between existing nodes, {first} is chosen",
        "inner.second": f"{second},",
        "remove": "When a link is removed, each end is chosen",
        "remove.first": "When a link is removed, one end is chosen",
        "remove.second": "the other, among its neighbours,",
    }
    of_teams = {
        "new": "A team's only existing member is chosen",
        "inner": "Where a team has several existing members, each is chosen",
        "inner.first": "Where a team has several existing members, the first is chosen",
        "inner.second": "each of the others,",
    }
    return found | of_teams if study.counts.get("acts") == "group" else found


def _chosen(study: Study, key: str, formula: Formula) -> Markup:
    """Terms that differ only in their time scale are said once. The largest share comes first."""
    alike: Alike = defaultdict(list)
    for weight, term in formula:
        if weight >= LEAST_SHARE or (weight and term != RANDOM):
            alike[_words(study, term)].append((weight, term))
    if len(alike) > MOST_PIECES:
        alike = _with_one_closure(study, alike)
    shares = {words: sum(weight for weight, _ in own) for words, own in alike.items()}
    pieces = []
    for words in sorted(shares, key=lambda words: -shares[words]):
        asides = [percent(shares[words])] * (len(shares) > 1)
        asides += _first_choice(study, key, alike[words][0][1])
        asides += _time_scales(study, [term for _, term in alike[words]])
        pieces.append(words + Markup(" ({})").format("; ".join(asides)) if asides else words)
    return listed(pieces, "or")


def _with_one_closure(study: Study, alike: Alike) -> Alike:
    """The terms that go by shared neighbours, in whatever direction or product, are told as one."""
    closure = mechanism_of(CLOSURE.factors[0].name)
    closing = [
        words
        for words, ((_, term), *_) in alike.items()
        if not term.features and any(mechanism_of(own.name) == closure for own in term.parts)
    ]
    if len(closing) < 2:
        return alike
    share = sum(weight for words in closing for weight, _ in alike[words])
    others = {words: own for words, own in alike.items() if words not in closing}
    return others | {_words(study, CLOSURE) + f" in one of {len(closing)} ways": [(share, CLOSURE)]}


def _first_choice(study: Study, key: str, term: Term) -> list[str]:
    """A first choice has no chooser, and a newcomer starts with no neighbours."""
    if key in ("inner", "remove") and kind_of(term).needs_chooser:
        return [f"at random for the first {'member' if study.counts.get('acts') == 'group' else 'end'}"]
    by_neighbours = any(own.name == "common_neighbours" for own in term.factors)
    return ["at random for its first link"] * (key.startswith("new") and by_neighbours)


def _words(study: Study, term: Term) -> Markup:
    names = [factor_words(study, own) for own in term.factors if own.name not in ("random", "exp", "rate")]
    pieces = [Markup("by <strong>{}</strong>").format(Markup(" times ").join(names))] if names else []
    effects = [_odds(study, *own) for own in term.features if own[0] and own[1].factors]
    if len(effects) > MOST_ODDS:
        told = dict.fromkeys(mechanism_of(part.name).name for _, own in term.features for part in own.parts)
        bold = [Markup("<strong>{}</strong>").format(for_modes(study, name)) for name in told]
        pieces.append(
            Markup("by {}, in {} effects that the formula gives").format(listed(bold), len(effects))
        )
    elif effects:
        pieces.append(Markup("with odds {}").format(listed(effects)))
    remarks = [for_modes(study, REMARKS[own.name]) for own in term.factors if own.name in REMARKS]
    return Markup(", ").join([*(pieces or [Markup("<strong>at random</strong>")]), *remarks])


def _odds(study: Study, coefficient: float, effect: Term) -> Markup:
    """What one effect inside `exp` multiplies a node's odds by."""
    factors, step = effect.factors, "per unit of"
    if all(own.name in YES_OR_NO for own in factors):
        step = "for"
    elif [own.name for own in factors] == ["log1p"]:
        factors, step = factors[0].arguments[0].factors, "per doubling of 1 +"
        coefficient *= math.log(2)
    names = Markup(" while " if step == "for" else " times ").join(
        factor_words(study, own) for own in factors
    )
    scales = list(filter(None, (time_scale(study, own) for own in effect.parts)))
    text = Markup("{} {} <strong>{}</strong>").format(odds(coefficient), step, names)
    return text + (Markup(" at a half-life of {}").format(listed(scales)) if scales else "")


def _time_scales(study: Study, terms: list[Term]) -> list[str]:
    """Those outside `exp`, the shortest first."""
    factors = [part for term in terms for own in term.factors if own.name != "exp" for part in own.parts]
    factors.sort(
        key=lambda own: (bool(own.unit), (half_life_of(own) or 0) * SECONDS_IN.get(own.unit or "", 1))
    )
    if not (texts := list(dict.fromkeys(filter(None, (time_scale(study, own) for own in factors))))):
        return []
    return [f"{'half-lives' if texts[1:] else 'half-life'} {listed(texts).unescape()}"]
