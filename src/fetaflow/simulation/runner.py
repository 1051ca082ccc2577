"""Setting up the growth kernel for a model, and turning its output into a history."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fetaflow.engine.bands import band_starts, blank_bands, with_starts
from fetaflow.engine.codes import CODES_OF, INWARD, PAIR, REMOVE, Array
from fetaflow.engine.drawing import RANDOM_TERM
from fetaflow.engine.graph import blank_graph
from fetaflow.engine.growing import Script, advance, refresh_trees
from fetaflow.engine.network import BY_BANDS, BY_PAIRS, BY_REJECTION, BY_TREE, NOW, Matching, Network, Trees
from fetaflow.engine.tree import planted, tree_levels
from fetaflow.engine.weights import blank_nodes
from fetaflow.history import History
from fetaflow.history.history import links_after, ticks
from fetaflow.models import Model, Term
from fetaflow.models.components import DEGREES
from fetaflow.models.formula import RANDOM
from fetaflow.models.model import OPERATIONS
from fetaflow.models.tables import Population, compile_terms

from .draft import Draft
from .mixtures import mixtures

_FIRST_TABLE_DEGREE = 64


class Runner:
    """Carries out a draft's operations, and fills in its nodes."""

    def __init__(
        self,
        draft: Draft,
        model: Model,
        rng: np.random.Generator,
        matching: bool = False,
        clock: History | None = None,
    ) -> None:
        """A model's times of switching are read on `clock`, or else on the history being grown."""
        self._history, self._schedule, self._nodes, given = draft
        self._rng, self._row = rng, 0
        tick = ticks(self._history.operation, self._history.step_starts)
        self._script = Script(self._schedule, tick, given, 0, np.zeros((PAIR + 1, 2, 34, 2), np.int64))
        drawn = self._history.operation[given:]
        needed = [name for name in OPERATIONS if any(code in drawn for code in CODES_OF[name])]
        model.require_fitted(*needed)
        number, times = {RANDOM: RANDOM_TERM}, [None, *(time for time, _ in model.switches)]
        stops = [(clock or self._history).rows_between(*span)[1] for span in pairwise(times)]
        self._periods = [
            (stop, mixtures(model, since, needed, number))
            for since, stop in zip(times, [*stops, len(self._schedule)], strict=True)
        ]
        self._terms = list(number)
        self._banded = max(
            DEGREES, key=lambda basis: sum(term.goes_by(basis, "group") for term in self._terms)
        )
        self._network = self._blank_network(needed, matching)
        self._compile(_FIRST_TABLE_DEGREE)

    def _method(self, term: Term) -> int:
        if term.uses("closure", "reciprocal", "inverse"):
            return BY_REJECTION if term.uses("inverse") else BY_PAIRS
        return BY_BANDS if term.goes_by(self._banded, "group") else BY_TREE

    def _blank_network(self, needed: list[str], matching: bool) -> Network:
        nodes, history, operation = self._nodes, self._history, self._history.operation
        method = np.array([self._method(term) for term in self._terms])
        uses_triangles = any(term.uses("triangles") for term in self._terms)
        needs_lists = uses_triangles or BY_PAIRS in method or REMOVE in operation
        adds, most_links = int(np.count_nonzero(operation != REMOVE)), 0
        if needs_lists or "inner" in needed or self._schedule.max() >= INWARD:
            most_links = adds if adds == len(history) else int(links_after(operation).max())
        graph = blank_graph(nodes * needs_lists, adds, most_links, adds < len(history), history.directed)
        self._most_triangles = len(history) if uses_triangles else 0
        in_tree, levels = np.flatnonzero(method == BY_TREE), tree_levels(nodes)
        state = blank_nodes(nodes, history.directed, len(method))
        of_term, sums = np.cumsum(method == BY_TREE) - 1, np.zeros((len(in_tree), levels[-1] + 1))
        return Network(
            now=np.zeros(1, NOW),
            source=history.source,
            target=history.target,
            nodes=state,
            terms=None,  # type: ignore[arg-type]
            graph=graph,
            bands=blank_bands(nodes),
            banded=getattr(state, self._banded),
            by_banded=np.zeros((0, 0)),
            tops=np.zeros((0, 0)),
            method=method,
            trees=Trees(in_tree, of_term, np.zeros(len(in_tree), np.int64), levels, sums),
            ranks=blank_bands(nodes if matching or BY_REJECTION in method else 0),
            matching=Matching(np.zeros(0, np.int64), np.zeros(0, np.int64), levels, np.zeros(0)),
            unlinked=np.zeros((64 + 8 * len(history) // nodes, 4 + math.isqrt(nodes)), np.int32),
            thrown_back=np.zeros(nodes, np.bool_),
            spare_nodes=np.empty(nodes + 2, np.int32),
            spare_members=np.empty(nodes + 2, np.int32),
            spare_numbers=np.empty(4 * nodes + 4),
        )

    def _compile(self, largest_degree: int) -> None:
        """Tables reach a little past the largest degree so far, which keeps them short and within range."""
        network, history = self._network, self._history
        degrees = min(largest_degree, self._nodes * (1 + history.directed)) + 1
        population = Population(
            self._nodes, history.attributes, history.directed, degrees - 1, self._most_triangles
        )
        terms = compile_terms(self._terms, population)
        by_banded = getattr(terms, f"by_{self._banded}")
        starts = band_starts(by_banded[network.method == BY_BANDS])
        self._network = network._replace(
            terms=terms,
            bands=with_starts(network.bands, starts, degrees),
            by_banded=by_banded,
            tops=np.maximum.reduceat(by_banded, starts, axis=1),
            ranks=with_starts(network.ranks, np.arange(degrees), degrees),
        )

    def run_to(self, stop: int) -> None:
        for end, formulas in self._periods:
            while self._row < min(stop, end):
                network = self._network
                self._row = advance(
                    network, formulas, self._script, self._row, int(min(stop, end)), self._rng
                )
                if network.now["largest_degree"][0] == (last_degree := network.by_banded.shape[1] - 1):
                    self._compile(2 * last_degree)

    def set_attributes(self, attributes: Mapping[str, Array]) -> None:
        self._history = replace(self._history, attributes=attributes)
        self._compile(self._network.by_banded.shape[1] - 1)
        refresh_trees(self._network)

    def aim_at(self, goal: Array) -> None:
        """Have removals steer to these degrees, from the largest down: one for each node by then."""
        network = self._network
        ranked = network.nodes.degree[network.ranks.order[: network.now["nodes"][0]]]
        excess = planted(np.maximum(ranked - goal[: len(ranked)], 0), network.trees.levels)
        at_least = np.r_[np.cumsum(np.bincount(goal)[::-1])[::-1], 0]
        self._network = network._replace(matching=Matching(goal, at_least, network.trees.levels, excess))

    def survey(self, draws: int) -> Array:
        """Follow a draft that has all its nodes, and count them and those that the model draws instead."""
        self._script = self._script._replace(draws=draws)
        self.run_to(len(self._schedule))
        return self._script.tally

    def finish(self) -> History:
        self.run_to(len(self._schedule))
        return self._history
