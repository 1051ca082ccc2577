"""Setting up the growth kernel for a model, and turning its output into a history."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from fetaflow.compiled.acts import FRESH_LINKS, blank_acts
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.events import FIRST, NOBODY, REVERSED, SECOND, is_operation
from fetaflow.compiled.graph import blank_graph
from fetaflow.compiled.pace import Pace
from fetaflow.compiled.packing import packed
from fetaflow.compiled.sum_tree import tree_levels, tree_of
from fetaflow.compiled.term_tables import Sampler
from fetaflow.compiled.weights import blank_nodes
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.history import links_after
from fetaflow.history.names import node_names
from fetaflow.likelihood.timing import timed_term
from fetaflow.models import Model
from fetaflow.models.components import DEGREES, Basis
from fetaflow.models.effect_state import blank_effects
from fetaflow.models.effect_tables import effect_tables
from fetaflow.models.formula import RANDOM
from fetaflow.models.kinds import compile_terms, kind_of
from fetaflow.models.model import OPERATIONS
from fetaflow.models.population import Population
lazy from fetaflow.history.live import LiveNetwork  # NetworkX is slow to import

from .draft import Draft
from .kernels.bands import band_starts, blank_bands, with_starts
from .kernels.candidates import LIST
from .kernels.growing import Mixtures, Schedule, advance_for, choice_at_hand, refresh_effects, refresh_trees
from .kernels.hub_trees import blank_hub_trees
from .kernels.network import NOW, REQUEST, Matching, Network, Trees
from .kernels.node_draws import RANDOM_TERM
from .mixtures import mixtures

_FIRST_TABLE_DEGREE = 64
_LONGEST_TIME = 9e18
_BINS = 34  # of calibration: 0, and then each power of two
_WALK_LISTS = {Sampler.TWO_STEP_WALK, Sampler.LINKED_NEIGHBOUR}


class Runner:
    """Carries out a draft's events, and fills in its nodes."""

    def __init__(
        self,
        draft: Draft,
        model: Model,
        rng: np.random.Generator,
        matching: bool = False,
        clock: History | None = None,
        is_drawn: Array | None = None,
        keeps_times: bool = False,
    ) -> None:
        """A model's times of switching are read on `clock`, or else on the history being grown.

        `is_drawn` marks the rows to probe, in a draft that has all its nodes.
        With `keeps_times`, a `rate` says only who acts, and not when.
        """
        self._draft = draft = draft.filled()
        assert draft.roles is not None
        self._history, self._nodes, self._rng, self._row = draft.history, draft.nodes, rng, 0
        by_operation = {name: is_operation(draft.events, draft.roles, name) for name in OPERATIONS}
        if is_drawn is None:
            is_drawn = draft.roles & (FIRST | SECOND) != 0
            is_drawn[: draft.given] = False
        probes, shares, tally = (
            np.zeros((0, 0, 0), np.int32),
            np.zeros((0, 0), np.float32),
            np.zeros((0, 0, 0, 0)),
        )
        needed = [name for name, rows in by_operation.items() if (rows & is_drawn).any()]
        model.require_fitted(*needed)
        number, times = {RANDOM: RANDOM_TERM}, [None, *(time for time, _ in model.switches)]
        stops = [(clock or self._history).rows_between(*span)[1] for span in pairwise(times)]
        self._periods = [
            (stop, mixtures(model, since, needed, number))
            for since, stop in zip(times, [*stops, len(self._history)], strict=True)
        ]
        self._terms = list(number)
        self._banded = max(
            DEGREES, key=lambda basis: sum(term.goes_by(basis, Basis.GROUP) for term in self._terms)
        )
        self._most_triangles = len(self._history) * any(term.uses(Basis.TRIANGLES) for term in self._terms)
        population = self._population(_FIRST_TABLE_DEGREE)
        self._samplers = [kind_of(term, population).sampler(self._banded) for term in self._terms]
        self._of_effects = [
            t for t, own in zip(self._terms, self._samplers, strict=True) if own == Sampler.EFFECTS
        ]
        timed = timed_term(model, self._history) if draft.given < len(self._history) else None
        timing = self._of_effects.index(timed) if timed in self._of_effects and not keeps_times else -1
        self._schedule = Schedule(
            draft.roles, self._history.ticks, is_drawn, draft.given, timing, 0, probes, shares, tally
        )
        self._packs: dict[int, tuple[Any, Any]] = {}
        self._pace = Pace()
        self.is_compiled = Sampler.PYTHON not in self._samplers
        self._network = self._blank_network(needed, matching)
        tables = effect_tables(self._of_effects, population)
        self._effects = blank_effects(tables, population, self._history.rules, to_draw=True)
        self._compile(_FIRST_TABLE_DEGREE)

    def _blank_network(self, needed: list[str], matching: bool) -> Network:
        nodes, history, sampler = self._nodes, self._history, np.array(self._samplers, np.int64)
        uses_triangles = self._most_triangles > 0
        adds, most_links, rules = len(history) - history.removals, 0, history.rules
        is_plain = not (rules.waits or rules.repeats or history.modes == 2)
        walks = not _WALK_LISTS.isdisjoint(self._samplers)
        needs_lists = uses_triangles or history.removals > 0 or walks or not is_plain
        if needs_lists or "inner" in needed or (history.directed and (self._schedule.roles & REVERSED).any()):
            most_links = (
                adds if adds == len(history) or not is_plain else int(links_after(history.operation).max())
            )
        graph = blank_graph(nodes * needs_lists, adds, most_links, adds < len(history), history.directed)
        in_tree, levels = np.flatnonzero(sampler == Sampler.SUM_TREE), tree_levels(nodes)
        state = blank_nodes(nodes, history.directed, len(sampler))
        of_term, sums = np.cumsum(sampler == Sampler.SUM_TREE) - 1, np.zeros((len(in_tree), levels[-1] + 1))
        hubs = 64 + 8 * len(history) // nodes
        return Network(
            now=np.zeros(1, NOW),
            request=np.zeros(1, REQUEST),
            source=self._draft.source,
            target=self._draft.target,
            events=self._draft.events,
            stand_in=np.arange(max(nodes, history.nodes), dtype=np.int32),
            acts=blank_acts(rules, nodes),
            is_plain=is_plain,
            admitted=np.zeros(2, np.int64),
            fresh_links=np.zeros(nodes if rules.waits else 0, FRESH_LINKS),
            nodes=state,
            terms=None,  # type: ignore[arg-type]
            graph=graph,
            bands=blank_bands(nodes),
            banded=getattr(state, self._banded.value),
            by_banded=np.zeros((0, 0)),
            tops=np.zeros((0, 0)),
            sampler=sampler,
            trees=Trees(in_tree, of_term, np.zeros(len(in_tree), np.int64), levels, sums),
            hub_trees=blank_hub_trees(nodes, len(sampler), hubs * ("inner" in needed)),
            changed=np.zeros(2 ** nodes.bit_length() if "inner" in needed else 1, np.int32),
            ranks=blank_bands(nodes if matching or Sampler.UNIFORM_REJECTION in self._samplers else 0),
            matching=Matching(np.zeros(0, np.int64), np.zeros(0, np.int64), levels, np.zeros(0)),
            unlinked=np.zeros((hubs, LIST + 1 + math.isqrt(nodes)), np.int32),
            effect_term=np.cumsum(sampler == Sampler.EFFECTS) - 1,
            rejected=np.zeros(nodes, np.bool_),
            spare_nodes=np.empty(nodes + 2, np.int32),
            spare_members=np.empty(nodes + 2, np.int32),
            spare_numbers=np.empty(4 * nodes + 4),
        )

    def _population(self, largest_degree: int) -> Population:
        """Tables reach a little past the largest degree so far, which keeps them short and within range."""
        history, nodes = self._history, self._nodes
        largest = min(largest_degree, nodes * (1 + history.directed))
        return Population(
            nodes, history.attributes, history.directed, largest, self._most_triangles, history.modes, history
        )

    def _compile(self, largest_degree: int) -> None:
        network, population = self._network, self._population(largest_degree)
        terms, degrees = compile_terms(self._terms, population), population.largest_degree + 1
        if self._of_effects and self._effects.tables.by_degree.shape[1] != degrees:
            by_degree = effect_tables(self._of_effects, population).by_degree
            self._effects = self._effects._replace(tables=self._effects.tables._replace(by_degree=by_degree))
        by_banded = getattr(terms, f"by_{self._banded.value}")
        starts = band_starts(by_banded[network.sampler == Sampler.DEGREE_BANDS])
        self._network = network._replace(
            terms=terms,
            bands=with_starts(network.bands, starts, degrees),
            by_banded=by_banded,
            tops=np.maximum.reduceat(by_banded, starts, axis=1),
            ranks=with_starts(network.ranks, np.arange(degrees), degrees),
        )

    def run_to(self, stop: int) -> None:
        for end, formulas in self._periods:
            for _, span_stop in self._pace.spans(self._row, int(min(stop, end))):
                while self._row < span_stop:
                    self._advance(formulas, span_stop)

    def _advance(self, formulas: Mixtures, stop: int) -> None:
        network, effects = self._network, self._effects if self._of_effects else None
        state = self._packed(network, effects, formulas, self._schedule)
        self._row = advance_for(effects is not None)(*state, self._row, stop, self._rng)
        if network.request["is_open"][0]:
            network.request[0].answer = self._draw_in_python(network)
        elif network.now["largest_degree"][0] == (last_degree := network.by_banded.shape[1] - 1):
            self._compile(2 * last_degree)

    def _packed(self, *state: Any) -> list[Any]:
        """Packing can take longer than a step of evolution, so each part is packed once."""
        for place, own in enumerate(state):
            if place not in self._packs or self._packs[place][0] is not own:
                self._packs[place] = own, None if own is None else packed(own)
        return [pack for _, pack in self._packs.values()]

    @cached_property
    def _live(self) -> Any:
        history = self._history
        names = node_names(history.given_names, self._nodes)
        return LiveNetwork(
            history.source, history.target, history.operation, names, history.attributes, history.directed
        )

    def _draw_in_python(self, network: Network) -> int:
        function = kind_of(self._terms[network.request[0].term]).weights
        choice = choice_at_hand(network, self._schedule.roles)
        candidates, weights = self._live.weigh(function, network.now[0].row, network.acts, choice)
        if not len(candidates):
            return NOBODY
        return self._rng.choice(candidates, p=weights / weights.sum() if weights.any() else None)

    def set_attributes(self, attributes: Mapping[str, Array]) -> None:
        self._history = replace(self._history, attributes=attributes)
        self._compile(self._network.by_banded.shape[1] - 1)
        population = self._population(self._network.by_banded.shape[1] - 1)
        self._effects.tables.numbers[:] = effect_tables(self._of_effects, population).numbers
        refresh_trees(packed(self._network))
        self._network.hub_trees.owners["node"] = NOBODY  # their sums are of the old weights
        if self._of_effects:
            refresh_effects(packed(self._effects), int(self._network.acts.now["admitted"][0]))
        if not self.is_compiled:
            self._live.set_attributes(attributes)

    def aim_at(self, goal: Array) -> None:
        """Have removals steer to these degrees, from the largest down: one for each node by then."""
        network = self._network
        ranked = network.nodes.degree[network.ranks.order[: network.acts.now["arrived"][0]]]
        excess = tree_of(np.maximum(ranked - goal[: len(ranked)], 0), network.trees.levels)
        at_least = np.r_[np.cumsum(np.bincount(goal)[::-1])[::-1], 0]
        self._network = network._replace(matching=Matching(goal, at_least, network.trees.levels, excess))

    def probe(self, draws: int) -> Array:
        """The nodes that the model draws for each real choice, by draw, slot and row."""
        probes = np.zeros((draws, 2 if self._history.directed else 4, len(self._history)), np.int32)
        self._schedule = self._schedule._replace(draws=draws, probes=probes)
        self.run_to(len(self._history))
        return probes

    def count_draws(self, draws: int, shares: Array) -> Array:
        """Real and drawn nodes, counted by operation, measure and bin. `shares` are by slot and row."""
        tally = np.zeros((len(OPERATIONS), 2, _BINS, 2))
        self._schedule = self._schedule._replace(draws=draws, shares=shares, tally=tally)
        self.run_to(len(self._history))
        return tally

    def finish(self) -> History:
        self.run_to(len(self._history))
        history = self._history
        if self._schedule.timing >= 0:
            history = replace(history, time=history.clock.as_given(_finite(history.clock.times)), ties="file")
        return self._draft._replace(history=history).finished()


def _finite(times: Array) -> Array:
    if not times[-1] < _LONGEST_TIME:
        raise FetaflowError(
            "Under this model's rate no node would ever act again: give every node some weight."
        )
    return times
