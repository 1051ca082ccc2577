"""When a growth can take one of the faster loops of kernels/newcomers.py."""

import math
from typing import Any

import numpy as np

from fetaflow.compiled.events import NEW, Event, is_event
from fetaflow.compiled.pace import Pace
from fetaflow.models import Model, Term
from fetaflow.models.components import Basis
from fetaflow.models.formula import DEGREE
from fetaflow.models.kinds import compile_terms
from fetaflow.models.population import Population
from fetaflow.models.tables import WEIGHT_RANGE, ExtremeWeightsError, degree_table

from .draft import Draft
from .kernels.newcomers import (
    LONGEST_RUN,
    NOW,
    attach_by_aged_ends,
    attach_by_degree,
    attach_by_link_ends,
    by_degree_state,
    running_ahead,
)

_FIRST_SPAN = 65_536  # rows: these loops are quick


def attach_newcomers(draft: Draft, model: Model, rng: np.random.Generator) -> int:
    """Fill in the draft's rows as far as such a loop can, and return the row reached."""
    first, start = draft.given, draft.history.head(draft.given)
    if draft.schedule is None or start.modes == 2 or start.repeats == "keep" or start.removals:
        return first
    drawn = draft.schedule[first:]
    if not first or not len(drawn) or drawn[0] != Event.ARRIVAL:
        return first
    if not is_event(drawn, *NEW).all():
        return first
    model.require_fitted("new")
    terms = [term for part in model.parts("new") for weight, term in part.formula if weight]
    if len(set(terms)) > 1 or any(own.unit or not own.component.basis for own in terms[0].factors):
        return first
    term = terms[0]
    if term == DEGREE:
        return _in_spans(attach_by_link_ends, draft, start.nodes, 0.0, rng, running_ahead(rng))
    if [factor.name for factor in term.factors] == ["activity"] and term.factors[0].arguments[1] == 1:
        return _in_spans(
            attach_by_link_ends, draft, start.nodes, math.log(2) / term.factors[0].arguments[0], rng, rng
        )
    others = [factor for factor in term.factors if factor.component.basis != Basis.DEGREE]
    if others:
        is_aged = [factor for factor in term.factors if factor not in others] == list(DEGREE.factors)
        return _by_aged_ends(draft, term, rng) if is_aged else first
    degree = start.degrees()
    population = Population(0, {}, False, 4 * (int(degree.max()) + LONGEST_RUN) + draft.nodes // 8)
    try:
        table = degree_table(term, Basis.DEGREE, population)
    except ExtremeWeightsError:  # perhaps only at degrees that will never be reached
        return first
    state = by_degree_state(degree, int(np.count_nonzero(drawn == Event.ARRIVAL.value)), table)
    return _in_spans(attach_by_degree, draft, start.nodes, state, rng, running_ahead(rng))


def _in_spans(loop: Any, draft: Draft, nodes: int, *arguments: Any) -> int:
    """`nodes` are those before the first row to draw. Between spans, Python can be interrupted."""
    events, row, now = draft.schedule, draft.given, np.array([(nodes, 0)], NOW)
    assert events is not None
    for _, stop in Pace(_FIRST_SPAN).spans(row, len(events)):
        while stop < len(events) and events[stop] == Event.FURTHER_LINK.value:
            stop += 1
        row = loop(draft.source, draft.target, events[:stop], row, now, *arguments)
        if row < stop:
            break
    return row


def _by_aged_ends(draft: Draft, term: Term, rng: np.random.Generator) -> int:
    """It needs one kind of decay at most, and a start in which every link was made by a newcomer."""
    history, _, _, _, nodes, first, schedule, _ = draft
    assert schedule is not None
    bases = {factor.component.basis for factor in term.factors} - {Basis.DEGREE, Basis.NODE}
    if bases not in (set(), {Basis.AGE}, {Basis.LINEAR_DECAY}):
        return first
    if len(history.step_starts) or not is_event(schedule[1:first], *NEW).all():
        return first
    compiled = compile_terms([term], Population(nodes, history.attributes, False, 1))
    compiled.by_node[:] /= compiled.by_node.max(initial=1 / WEIGHT_RANGE)
    runs = np.r_[0, np.flatnonzero(~is_event(schedule, Event.FURTHER_LINK)), len(schedule)].astype(np.int32)
    widest, arrived = int(np.diff(runs[1:]).max()), int(np.count_nonzero(runs[:-1] < first))
    return _in_spans(attach_by_aged_ends, draft, arrived, runs, widest, compiled, rng, running_ahead(rng))
