"""A history as the fitness fit sees it: who was chosen at what degree, and how exposed each node was."""

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.events import Event, is_event
from fetaflow.compiled.threads import parallel_map
from fetaflow.errors import FetaflowError
from fetaflow.history.history import History
from fetaflow.likelihood.choices import Choices, ChoiceSets
from fetaflow.likelihood.kernels.exposure import exposures
from fetaflow.likelihood.kernels.replay import TOTAL, WEIGHT
from fetaflow.likelihood.replays import replays
from fetaflow.likelihood.slots import change_probabilities, of_columns, order_shares
from fetaflow.models import Term


class Spells:
    """A *spell* is a node at one degree, from one change of it to the next. They are in order of node.

    A spell is open to the choices of the rows from `start` to before `stop`.
    """

    def __init__(self, choices: Choices) -> None:
        self.choices, history = choices, choices.history
        if history.founders:
            raise FetaflowError(
                "Fitness is estimated for nodes that arrive with their first link: prepare the history with "
                "present='linked'."
            )
        removes = is_event(history.operation, Event.REMOVAL)
        self.can_be_zero = bool(history.directed or removes.any())
        self.mirrored = fitness_is_mirrored(history)
        # Each end of each change starts a spell.
        self.node_bounds, rows = choices.incidence.start, choices.incidence.links
        self.counts, is_last = np.diff(self.node_bounds), self.node_bounds[1:] - 1
        nodes = np.arange(history.nodes, dtype=np.int32)
        is_target = history.target[rows] == np.repeat(nodes, self.counts)
        steps = (~is_event(history.operation, Event.REPEAT) - 2 * removes).astype(np.int8)[rows]
        if history.directed:
            steps *= is_target != self.mirrored
        self.degree = steps.cumsum(dtype=np.int32)
        self.degree -= np.repeat((self.degree - steps)[self.node_bounds[:-1]], self.counts)
        self.start = rows + 1
        self.stop = np.roll(self.start, -1)
        self.place = np.roll(is_target * len(history) + rows, -1)  # in what `exposures` returns
        self.stop[is_last], self.place[is_last] = len(history), len(rows) + np.arange(history.nodes)

        nodes, rows = chosen_by_fitness(choices)
        if not len(nodes):
            raise FetaflowError(
                "No link after the warm-up chooses an existing target, so no fitness can be estimated."
            )
        self.scored = np.bincount(rows, minlength=len(history)) > 0
        self.times_chosen = np.bincount(nodes, minlength=history.nodes)
        ending = np.empty(len(self.place) + history.nodes, np.int32)
        ending[self.place] = np.arange(len(self.place), dtype=np.int32)
        spells = ending[(history.target[rows] == nodes) * len(history) + rows]
        if history.acts == "group":  # a team is chosen before any of its links is added
            rows = np.maximum.accumulate(np.arange(len(history)) * history.starts_act)[rows]
            late = np.arange(len(spells))
            while len(late := late[self.start[spells[late]] > rows[late]]):
                spells[late] -= 1
        self.chosen_degree = self.degree[spells]


def fitness_is_mirrored(history: History) -> bool:
    """Whether fitness is for being chosen as a source, as when targets act."""
    return history.directed and history.acts == "target"


def _by_fitness(history: History, sets: ChoiceSets) -> Array:
    """By slot and column, the choices that go by fitness: all but that of who acts on a directed link."""
    own = sets.present & (sets.mirrored == fitness_is_mirrored(history))
    if history.directed:
        own[:-1] = False
    return own


def chosen_by_fitness(choices: Choices) -> tuple[Array, Array]:
    """The node and the row of each such choice. The other order of a link is the same two choices."""
    nodes, rows = [], []
    for operation in ("new", "inner"):
        sets = choices.sets[operation]
        one_order = slice(None, None, 2 if len(sets.size) == 4 else 1)
        own = _by_fitness(choices.history, sets)[one_order]
        nodes.append(choices.chosen(operation)[one_order][own])
        rows.append(np.broadcast_to(sets.rows, own.shape)[own])
    return np.concatenate(nodes), np.concatenate(rows)


def choice_rates(choices: Choices, term: Term) -> tuple[Array, float]:
    """By slot and row, a choice's expected count over its total weight; and the log-likelihood."""
    rates = np.zeros((len(choices.sets["inner"].size), len(choices.history)))

    def fill(operation: str) -> float:
        sets, value = choices.sets[operation], 0.0
        if not (by_fitness := _by_fitness(choices.history, sets)).any():
            return value
        blank = np.ones((1, 1)) if choices.history.directed else sets.blank()
        for columns, found in replays(choices, operation, [term], often=True)[0].chunks:
            own, totals = by_fitness[:, columns], found[0, :, TOTAL]
            others = np.broadcast_to(of_columns(blank, columns), own.shape).copy()
            probabilities = np.divide(found[0, :, WEIGHT], totals, out=others, where=own)
            shares = np.divide(order_shares(probabilities), totals, out=np.zeros(own.shape), where=own)
            rates[: len(own), sets.rows[columns]] = shares
            value += float(np.log(change_probabilities(probabilities)).sum())
        return value

    return rates, sum(parallel_map(fill, ("inner", "new"), len(choices.history)))


def spell_exposures(spells: Spells, rates: Array) -> Array:
    """For each spell, the sum of the rates of the choices that were open to it."""
    choices = spells.choices
    ended, last = exposures(choices.changes, choices.oriented_links, spells.scored, rates, spells.mirrored)
    found = np.concatenate([*ended, last]).take(spells.place)
    return found.clip(min=0, out=found)
