"""Growing a network from a model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fetaflow.errors import FetaflowError, one_of, true_or_false, whole_number
from fetaflow.history import History
from fetaflow.history.attributes import node_attributes
from fetaflow.history.estimates import with_estimates
from fetaflow.history.history import require_history
from fetaflow.history.warmup import act_boundary
from fetaflow.limits import require_room
from fetaflow.models import Model, ModelSpec
from fetaflow.progress import shows_progress

from .draft import Draft, copy_of, draft_after, draft_like, draft_of_acts, paced
from .newcomers_only import attach_newcomers
from .outer import biclique, clique, empirical, from_counts, given_counts
from .outer_acts import empirical_acts, teams
from .runner import Runner

Seed = int | np.random.Generator | np.random.SeedSequence | None


@shows_progress("Growing")
def grow(
    model: ModelSpec,
    *,
    like: History | None = None,
    outer: str | Mapping[str, Any] | None = None,
    nodes: int | None = None,
    start: History | None = None,
    directed: bool | None = None,
    modes: int | None = None,
    repeats: str | None = None,
    attributes: Any = None,
    seed: Seed = None,
) -> History:
    """Grow a network by the law that `evaluate` scores.

    Parameters
    ----------
    model : a model with all its numbers, such as a fit's. A search grows by its `lifelike` model.
    like : a history to imitate. Growth starts from its warm-up, and ends at its number of nodes.
        A fit of fitness imitates its own history, unless it is given another.
    outer : "replay" (the default) repeats the shapes of the acts of `like`, and "empirical" draws from them.
        {"new": N, "inner": M} gives each newcomer N links, followed by M inner ones; each is a number,
        {number: probability}, or a SciPy distribution. In a history of groups, a newcomer joins N in a team.
    nodes : the nodes at the end.
    start : a history to grow on from its end. Without it or `like`, growth starts from a clique of N + 1.
    directed : grow a directed network. Newcomers are sources; {"incoming": K} in `outer` adds links to them.
    modes : 2 grows two kinds of node. After each new source, "incoming" then gives a new target its links.
    repeats : "keep" lets an inner link be one that is there already. By default, as in `like` or `start`.
    attributes : values for `attribute("name")`, as in `History.with_attributes`.
    seed : the same seed gives the same network.

    Raises
    ------
    FetaflowError : for a model with numbers left out, or a request that no simple graph can meet.

    >>> grow("degree", nodes=1000, outer={"new": 3, "inner": 0}, seed=1)
    <History: 1,000 nodes, 2,994 links, warm-up 6 of 2,994>
    """
    model, rng = Model.parse(getattr(model, "lifelike", None) or model), generator(seed)
    if model.estimates and like is None and start is None and attributes is None:
        like = model.estimates.history
    like, start = with_estimates(like, model), with_estimates(start, model)
    directed = None if directed is None else true_or_false("directed", directed)
    if modes not in (None, 1, 2):
        raise FetaflowError(f"modes must be 1 or 2, not {modes!r}.")
    repeats = None if repeats is None else one_of("repeats", repeats, ("drop", "keep"))
    directed = True if modes == 2 and directed is None else directed
    for name, history in (("like", like), ("start", start)):
        if history is not None:
            directed = _same(name, require_history(name, history), "directed", directed)
            modes = _same(name, history, "modes", modes)
            repeats = _same(name, history, "repeats", repeats)
    if nodes is None and like is None:
        raise FetaflowError("Say what to grow: like=history, or nodes=... with outer={'new': 3, 'inner': 0}.")
    nodes = like.nodes if like and nodes is None else whole_number("nodes", nodes, 2)
    if any(own and own.context for own in (like, start)) and (start or outer not in (None, "replay")):
        raise FetaflowError(
            "A history with present, relations or changing attributes is tied to its own nodes and times: "
            "grow like=history, with no start or outer."
        )
    if isinstance(outer, Mapping):
        start = start or (like and _warm_up(like))
        draft = _from_counts(outer, start, nodes, bool(directed), modes, repeats or "drop", attributes, rng)
    elif like is None:
        raise FetaflowError(
            "Without like=history, give the outer model's numbers: outer={'new': 3, 'inner': 0}."
        )
    elif one_of("outer model", outer or "replay", ("replay", "empirical")) == "empirical":
        draft = _empirical(like, _checked_start(start or _warm_up(like), nodes), nodes, attributes, rng)
    elif start or nodes != like.nodes:
        raise FetaflowError(
            "replay repeats a history from its warm-up: for start or nodes, use outer='empirical'."
        )
    else:
        draft = _replayed(like, model, attributes, rng)
    if _goes_by_time(model) and outer not in (None, "replay"):
        draft = paced(draft, start or like)
    draft = draft._replace(given=attach_newcomers(draft, model, rng))
    if draft.given == len(draft.history):
        return draft.finished()
    return Runner(draft, model, rng, clock=like).finish()


def _warm_up(like: History) -> History:
    return like.head(act_boundary(like.act_starts, max(like.warmup, 1)))


def _from_counts(
    outer: Mapping[str, Any],
    start: History | None,
    nodes: int,
    directed: bool,
    modes: int | None,
    repeats: str,
    attributes: Any,
    rng: np.random.Generator,
) -> Draft:
    counts = given_counts(outer)
    outward, inward = (int(count.values[0]) for count in counts[:2])
    if (fewest := max(outward, inward)) >= nodes:
        raise FetaflowError(f"A newcomer can't make {fewest:,} links among {nodes:,} nodes.")
    require_room(fewest**2 / 2, f"A starting clique for newcomers with {fewest:,} links")
    start = start or (biclique(inward + 1, outward + 1) if modes == 2 else clique(fewest + 1, directed))
    start = replace(start, repeats=repeats)
    if _checked_start(start, nodes).acts == "group":
        acts = teams(counts, start, nodes, rng)
        return draft_of_acts(start, acts, nodes, node_attributes(attributes, start, nodes, rng))
    events = from_counts(counts, start, nodes, rng)
    return draft_after(start, events, nodes, node_attributes(attributes, start, nodes, rng))


def _empirical(like: History, start: History, nodes: int, attributes: Any, rng: np.random.Generator) -> Draft:
    like = replace(like, warmup=len(_warm_up(like)))
    if like.acts == "link":
        events = empirical(like, start, nodes, rng)
        return draft_after(start, events, nodes, node_attributes(attributes, start, nodes, rng))
    _same("start", start, "acts", like.acts)
    acts, roles = empirical_acts(like, start, nodes, rng)
    return draft_of_acts(start, acts, nodes, node_attributes(attributes, start, nodes, rng), roles)


def _goes_by_time(model: Model) -> bool:
    terms = [term for name in model.operations for part in model.parts(name) for term in part.formula.terms]
    return any(factor.unit for term in terms for factor in term.parts)


def _replayed(like: History, model: Model, attributes: Any, rng: np.random.Generator) -> Draft:
    start = like.head(like.warmup)
    if like.context or _goes_by_time(model):  # these speak of the real times, and of the real nodes
        if attributes is not None:
            like = like.with_attributes(attributes, int(rng.integers(2**32)))
        return copy_of(replace(like, dropped={}, reading={}, both_ways=0.0), like.warmup)
    values = node_attributes(attributes, start, like.nodes, rng)
    if like.rules.waits:
        return draft_like(like, values)
    steps = like.step_starts[like.step_starts >= like.warmup]
    return draft_after(start, like.schedule()[like.warmup :], like.nodes, values, steps)


def generator(seed: Seed) -> np.random.Generator:
    usable = seed is None or isinstance(seed, np.random.Generator | np.random.SeedSequence)
    return np.random.default_rng(seed if usable else whole_number("seed", seed, 0))


def _same(name: str, history: History, setting: str, asked: Any) -> Any:
    if asked not in (None, own := getattr(history, setting)):
        raise FetaflowError(f"{name} has {setting}={own!r}: prepare it with {setting}={asked!r}.")
    return own


def _checked_start(start: History, nodes: int) -> History:
    if nodes < start.nodes:
        raise FetaflowError(
            f"The starting graph has {start.nodes:,} nodes already: ask for at least so many."
        )
    return start
