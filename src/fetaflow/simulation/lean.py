"""When a growth can take one of the lean loops."""

import math

import numpy as np

from fetaflow.engine.attaching import LONGEST_RUN, attach_by_degree, attach_by_link_ends
from fetaflow.engine.codes import ARRIVE, MORE
from fetaflow.history import History
from fetaflow.models import Model
from fetaflow.models.formula import DEGREE
from fetaflow.models.tables import ExtremeWeightsError, Population, compile_terms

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
        return attach_by_link_ends(*arrays, start.nodes, 0.0, rng)
    if [factor.name for factor in term.factors] == ["activity"] and term.factors[0].arguments[1] == 1:
        return attach_by_link_ends(*arrays, start.nodes, math.log(2) / term.factors[0].arguments[0], rng)
    if any(factor.component.basis != "degree" for factor in term.factors):
        return first
    degree = start.degrees()
    try:
        population = Population(0, {}, False, 4 * (int(degree.max()) + LONGEST_RUN) + nodes // 8)
        return attach_by_degree(*arrays, degree, compile_terms([term], population).by_degree[0], rng)
    except ExtremeWeightsError:  # perhaps only at degrees that will never be reached
        return first
