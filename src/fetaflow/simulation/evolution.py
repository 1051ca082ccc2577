"""Evolving a network by adding and deleting links."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.events import Event
from fetaflow.errors import FetaflowError, one_of, whole_number
from fetaflow.history import History
from fetaflow.history.attributes import node_attributes
from fetaflow.history.estimates import with_estimates
from fetaflow.history.history import require_history
from fetaflow.limits import require_room
from fetaflow.models import Formula, Model, ModelSpec
from fetaflow.models.formula import RANDOM
from fetaflow.models.parser import parse_formula
from fetaflow.progress import shows_progress, tracked

from .draft import draft_after
from .drift import fitness_drift
from .growth import Seed, generator
from .runner import Runner
from .targets import DegreeGoal

DELETIONS = ("matching", "inverse", "preferential", "uniform")


@shows_progress("Evolving")
def evolve(
    history: History,
    model: ModelSpec = "degree",
    *,
    steps: int,
    add: int,
    delete: int,
    deletion: str | None = None,
    beta: float = 1.0,
    target: Any = None,
    arrivals: int = 0,
    links: int = 3,
    attributes: Any = None,
    drift: str | Mapping[str, Any] | None = None,
    seed: Seed = None,
    progress: bool | None = None,
) -> History:
    """Go on from a network's end in steps of arrivals, then added links, then deleted links.

    The result is a history whose warm-up is all of `history`. `History.at_step` gives snapshots of it, and
    `evolution_statistics` a verdict.

    Parameters
    ----------
    history : the network to go on from.
    model : the attraction. A uniform node links to one drawn by it, unless the model has its own `first`.
    steps, add, delete : the number of steps, and the links added and deleted in each.
    deletion : "matching" steers the degrees to `target`. "inverse", "preferential" and "uniform" draw a
        uniform node that has a link, then a neighbour against the attraction, by it, or evenly. By default,
        the model's `remove` formula, or else "matching".
    beta : the least weight that "inverse" gives.
    target : a SciPy distribution, {degree: count}, or a network. By default, the degrees at the start.
    arrivals, links : the newcomers in each step, and the links of each.
    attributes : values for `attribute("name")`; by default those that `history` has.
    drift : how fitness changes each step: "momentum", "linear", "log" or "exponential",
        or {"kind": ..., "rate": ...}.
    seed : the same seed gives the same network.
    progress : show a bar; by default only on a terminal.

    Raises
    ------
    FetaflowError : where a step needs more links, or more room, than there is, or the target can't be met.

    >>> import fetaflow as ff
    >>> base = ff.grow("degree", nodes=500, outer={"new": 3}, seed=1)
    >>> evolve(base, "degree", steps=20, add=100, delete=100, seed=1)
    <History: 500 nodes, 1,494 links, warm-up 1,494 of 5,494>
    """
    history = with_estimates(history, model)
    start, rng = _without_repeats(require_history("history", history)), generator(seed)
    if start.context:
        raise FetaflowError(
            "evolve goes on from a plain network: leave out present, relations and changing attributes."
        )
    steps, links = whole_number("steps", steps, 0), whole_number("links", links, 1)
    counts = (("arrivals", arrivals), ("add", add), ("delete", delete))
    arrivals, add, delete = (whole_number(name, count, 0) for name, count in counts)
    require_room(
        len(start) + steps * max(arrivals * links + add + delete, 1), f"Evolving for {steps:,} steps"
    )
    _require_possible(start, steps, arrivals, links, add, delete)
    rules, matching = _rules(Model.parse(model), deletion, beta)
    nodes = start.nodes + steps * arrivals
    if target is not None and not matching:
        raise FetaflowError("Only deletion='matching' steers to a target: set it, or leave the target out.")
    goal = DegreeGoal.of(start if target is None else target)
    if target is not None:
        goal.require_reachable(nodes, start.links + steps * (arrivals * links + add - delete), start.directed)

    step = _one_step(arrivals, links, add, delete) if steps else np.zeros(0, np.int8)
    starts = len(start) + len(step) * np.arange(steps)
    values = node_attributes(attributes, start, nodes, rng)
    drifting = fitness_drift(drift, values, rng)
    runner = Runner(draft_after(start, np.tile(step, steps), nodes, values, starts), rules, rng, matching)
    for number in tracked(range(steps)):
        runner.run_to(starts[number])
        if matching and (arrivals or number == 0):
            runner.aim_at(goal.degrees(start.nodes + (number + 1) * arrivals))
        if drifting:
            runner.set_attributes(values | {"fitness": next(drifting)})
    return runner.finish()


def _without_repeats(history: History) -> History:
    """Evolution adds and deletes the links of a simple graph."""
    if history.repeats == "drop":
        return history
    rows = history.surviving_rows()
    ends = {name: getattr(history, name)[rows] for name in ("source", "target", "operation")}
    return replace(
        history, **ends, time=None, warmup=0, acts="link", act_starts=None, repeats="drop", ties="file"
    )


def _one_step(arrivals: int, links: int, add: int, delete: int) -> Array:
    arrival = np.repeat([Event.ARRIVAL, Event.FURTHER_LINK], [1, links - 1 if arrivals else 0])
    return np.r_[
        np.tile(arrival, arrivals), np.repeat([Event.INNER_LINK, Event.REMOVAL], [add, delete])
    ].astype(np.int8)


def _require_possible(start: History, steps: int, arrivals: int, links: int, add: int, delete: int) -> None:
    if steps and arrivals and links > start.nodes:
        raise FetaflowError(
            f"A newcomer can't make {links:,} links among {start.nodes:,} nodes: lower links."
        )
    done = np.arange(1, steps + 1)
    nodes = start.nodes + arrivals * done
    fullest = start.links + (arrivals * links + add - delete) * done + delete
    room = nodes * (nodes - 1) // (1 if start.directed else 2)
    too_many, too_few = fullest > room, fullest < delete
    for step in np.flatnonzero(too_many | too_few)[:1]:
        if too_many[step]:
            raise FetaflowError(
                f"Step {step + 1:,} would need {fullest[step]:,} links, and {nodes[step]:,} nodes have room "
                f"for {room[step]:,}. Add fewer, delete more, or take fewer steps."
            )
        raise FetaflowError(
            f"Step {step + 1:,} would delete {delete:,} links with only {fullest[step]:,} left. "
            "Delete fewer, add more, or take fewer steps."
        )


def _rules(model: Model, deletion: str | None, beta: float) -> tuple[Model, bool]:
    """The formulas that evolution draws by, and whether `matching` takes the place of those for removals."""
    if model.switches:
        raise FetaflowError("evolve takes one model throughout: evolve with each in turn instead.")
    uniform, formulas = Formula.of(RANDOM), dict(model.formulas)
    if "inner" in formulas:
        formulas |= {"inner.first": uniform, "inner.second": formulas.pop("inner")}
    if deletion is None and any(key.startswith("remove") for key in formulas):
        return Model(formulas), False
    formulas = {key: formula for key, formula in formulas.items() if not key.startswith("remove")}
    deletion = one_of("deletion rule", deletion or "matching", DELETIONS)
    if deletion in ("inverse", "preferential"):
        attraction = next(part.formula for part in Model(formulas).parts("inner") if part.second)
        if deletion == "inverse":
            attraction = _inverse_of(attraction, beta)
        formulas |= {"remove.first": uniform, "remove.second": attraction}
    return Model(formulas), deletion == "matching"


def _inverse_of(attraction: Formula, beta: float) -> Formula:
    terms = [term for weight, term in attraction if weight != 0]
    if len(terms) > 1:
        raise FetaflowError(
            f"inverse deletion needs one weight for each node, and '{attraction}' is a mixture. Give the "
            "model a remove formula instead, such as {'first': 'random', 'second': 'inverse'}."
        )
    return parse_formula(f"inverse({beta}, of={terms[0]})")
