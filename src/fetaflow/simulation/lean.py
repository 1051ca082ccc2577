"""When a growth can take one of the lean loops."""

import math

import numpy as np

from fetaflow.engine.attaching import (
    LONGEST_RUN,
    attach_by_aged_ends,
    attach_by_degree,
    attach_by_link_ends,
    scout_of,
)
from fetaflow.engine.codes import ARRIVE, MORE
from fetaflow.history import History
from fetaflow.models import Model, Term
from fetaflow.models.formula import DEGREE
from fetaflow.models.tables import WEIGHT_RANGE, ExtremeWeightsError, Population, compile_terms

from .draft import Draft


def grow_leanly(draft: Draft, start: History, model: Model, rng: np.random.Generator) -> int:
    """Fill in the draft's rows after `start` as far as a lean loop can, and return the row reached."""
    history, schedule, nodes, first = draft
    drawn = schedule[first:]
    if not first or not len(drawn) or drawn[0] != ARRIVE or drawn.max() > MORE or start.links < first:
        return first
    model.require_fitted("new")
    terms = [term for part in model.parts("new") for weight, term in part.formula if weight]
    if len(set(terms)) > 1:
        return first
    term, arrays = terms[0], (history.source, history.target, schedule, first)
    if term == DEGREE:
        return attach_by_link_ends(*arrays, start.nodes, 0.0, rng, scout_of(rng))
    if [factor.name for factor in term.factors] == ["activity"] and term.factors[0].arguments[1] == 1:
        return attach_by_link_ends(*arrays, start.nodes, math.log(2) / term.factors[0].arguments[0], rng, rng)
    others = [factor for factor in term.factors if factor.component.basis != "degree"]
    if others:
        is_aged = [factor for factor in term.factors if factor not in others] == list(DEGREE.factors)
        return _by_aged_ends(draft, term, rng) if is_aged else first
    degree = start.degrees()
    try:
        population = Population(0, {}, False, 4 * (int(degree.max()) + LONGEST_RUN) + nodes // 8)
        return attach_by_degree(*arrays, degree, compile_terms([term], population).by_degree[0], rng)
    except ExtremeWeightsError:  # perhaps only at degrees that will never be reached
        return first


def _by_aged_ends(draft: Draft, term: Term, rng: np.random.Generator) -> int:
    """It needs one kind of decay at most, and a start in which every link was made by a newcomer."""
    history, schedule, nodes, first = draft
    bases = {factor.component.basis for factor in term.factors} - {"degree", "node"}
    if (
        bases not in (set(), {"age"}, {"linear"})
        or len(history.step_starts)
        or (schedule[1:first] > MORE).any()
    ):
        return first
    compiled = compile_terms([term], Population(nodes, history.attributes, False, 1))
    compiled.by_node[:] /= compiled.by_node.max(initial=1 / WEIGHT_RANGE)
    runs = np.r_[0, np.flatnonzero(schedule != MORE), len(schedule)].astype(np.int32)
    return attach_by_aged_ends(
        history.source, history.target, schedule, first, runs, compiled, rng, scout_of(rng)
    )
