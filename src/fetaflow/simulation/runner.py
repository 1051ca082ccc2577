"""Setting up the growth kernel for a model, and turning its output into a history."""

from collections.abc import Mapping

import numpy as np

from fetaflow.engine import drawing
from fetaflow.engine.bands import band_starts, blank_bands, with_starts
from fetaflow.engine.codes import CODES_OF, MORE, REMOVE, Array
from fetaflow.engine.graph import blank_graph
from fetaflow.engine.growing import Mixtures, advance, refresh_trees
from fetaflow.engine.network import NOW, Matching, Network, Trees
from fetaflow.engine.tree import planted, tree_levels
from fetaflow.engine.weights import blank_nodes
from fetaflow.history import History
from fetaflow.history.history import links_after, ticks
from fetaflow.models import Model, Term
from fetaflow.models.formula import RANDOM
from fetaflow.models.tables import Population, compile_terms

_FIRST_TABLE_DEGREE = 64
_CHOICE_SETS = {
    drawing.NOT_YET_CHOSEN: ("new", "second"),
    drawing.HAS_ROOM: ("inner", "first"),
    drawing.NOT_LINKED: ("inner", "second"),
    drawing.HAS_LINK: ("remove", "first"),
    drawing.NEIGHBOUR: ("remove", "second"),
}


class Runner:
    """Carries out operations after those of a starting history."""

    def __init__(
        self,
        start: History,
        model: Model,
        operations: Array,
        nodes: int,
        attributes: Mapping[str, Array],
        rng: np.random.Generator,
        step_starts: Array | None = None,
        matching: bool = False,
    ) -> None:
        self._start, self._nodes, self._attributes, self._rng = start, nodes, attributes, rng
        self._operation = np.concatenate([start.operation, operations])
        self._step_starts = (
            start.step_starts if step_starts is None else np.r_[start.step_starts, step_starts]
        )
        self._tick = ticks(self._operation, self._step_starts)
        needed = [name for name in ("new", "inner", "remove") if any(c in operations for c in CODES_OF[name])]
        model.require_fitted(*needed)
        self._terms, self._mixtures = _mixtures(model, needed)
        self._row = 0
        self._network = self._blank_network(needed, matching)
        self._compile(_FIRST_TABLE_DEGREE)

    def _blank_network(self, needed: list[str], matching: bool) -> Network:
        nodes, rows, removals = self._nodes, len(self._operation), REMOVE in self._operation
        source, target = np.empty((2, rows), np.int32)
        source[: len(self._start)], target[: len(self._start)] = self._start.source, self._start.target
        uses_triangles = any(term.uses("triangles") for term in self._terms)
        graph, self._most_triangles = blank_graph(0, 0, 0, False), 0
        if uses_triangles or set(needed) - {"new"}:
            most_links = int(links_after(self._operation).max()) if removals else rows
            graph = blank_graph(nodes, np.count_nonzero(self._operation != REMOVE), most_links, removals)
            self._most_triangles = most_links if uses_triangles else 0
        in_tree = np.array([not (_by_degree_alone(term) or term.uses("inverse")) for term in self._terms])
        levels, count = tree_levels(nodes), int(in_tree.sum())
        trees = Trees(
            np.flatnonzero(in_tree),
            np.where(in_tree, np.cumsum(in_tree) - 1, drawing.NOBODY),
            np.zeros(count, np.int64),
            levels,
            np.zeros((count, levels[-1] + 1)),
        )
        ranked = matching or any(term.uses("inverse") for term in self._terms)
        return Network(
            now=np.zeros(1, NOW),
            source=source,
            target=target,
            nodes=blank_nodes(nodes),
            terms=compile_terms([RANDOM], Population(0, {}, 0)),
            graph=graph,
            bands=blank_bands(nodes),
            tops=np.zeros((0, 0)),
            trees=trees,
            ranks=blank_bands(nodes if ranked else 0),
            matching=Matching(np.zeros(0, np.int64), np.zeros(0, np.int64), levels, np.zeros(0)),
            spare_nodes=np.empty(nodes + 1, np.int32),
            spare_numbers=np.empty(2 * nodes + 4),
        )

    def _compile(self, largest_degree: int) -> None:
        """Tables reach a little past the largest degree so far, which keeps them short and within range."""
        network, degrees = self._network, min(largest_degree, self._nodes) + 1
        terms = compile_terms(
            self._terms, Population(self._nodes, self._attributes, degrees - 1, self._most_triangles)
        )
        starts = band_starts(terms.by_degree[[_by_degree_alone(term) for term in self._terms]])
        self._network = network._replace(
            terms=terms,
            bands=with_starts(network.bands, starts, degrees),
            tops=np.maximum.reduceat(terms.by_degree, starts, axis=1),
            ranks=with_starts(network.ranks, np.arange(degrees), degrees),
        )

    def run_to(self, stop: int) -> None:
        while self._row < stop:
            network, rows = self._network, np.array([self._row, stop])
            self._row = advance(
                network, self._mixtures, self._operation, self._tick, len(self._start), rows, self._rng
            )
            last_degree, row = network.terms.by_degree.shape[1] - 1, self._row - 1
            if network.nodes.degree[[network.source[row], network.target[row]]].max() == last_degree:
                self._compile(2 * last_degree)

    def set_attributes(self, attributes: Mapping[str, Array]) -> None:
        self._attributes = attributes
        self._compile(self._network.terms.by_degree.shape[1] - 1)
        refresh_trees(self._network)

    def aim_at(self, goal: Array) -> None:
        """Have removals steer to these degrees, one for each node that exists by then, from the largest down."""
        network = self._network
        ranked = network.nodes.degree[network.ranks.order[: network.now["nodes"][0]]]
        excess = planted(np.maximum(ranked - goal[: len(ranked)], 0), network.trees.levels)
        at_least = np.r_[np.cumsum(np.bincount(goal)[::-1])[::-1], 0]
        self._network = network._replace(matching=Matching(goal, at_least, network.trees.levels, excess))

    def finish(self) -> History:
        """Each arrival and each other change gets a time of its own. The starting graph shares time 0."""
        self.run_to(len(self._operation))
        start, is_later = self._start, self._operation != MORE
        if start.links == len(start):  # with removals, its order matters
            is_later[: len(start)] = False
        return History(
            self._network.source,
            self._network.target,
            self._operation,
            np.cumsum(is_later, dtype=np.int64),
            warmup=len(start),
            given_names=start.given_names[: start.nodes],
            attributes=self._attributes,
            step_starts=self._step_starts,
        )


def _by_degree_alone(term: Term) -> bool:
    return all(factor.component.basis == "degree" for factor in term.factors)


def _mixtures(model: Model, operations: list[str]) -> tuple[list[Term], Mixtures]:
    number = {RANDOM: drawing.RANDOM_TERM}
    first: list[int] = []
    below: list[float] = []
    start, terms = [0], []
    running: list[float] = []
    for operation, position in _CHOICE_SETS.values():
        first.append(len(below))
        for part in model.parts(operation) if operation in operations else ():
            if getattr(part, position):
                used = [(weight, term) for weight, term in part.formula if weight > 0]
                terms += [number.setdefault(term, len(number)) for _, term in used]
                running += np.cumsum([weight for weight, _ in used]).tolist()
                below.append(part.high)
                start.append(len(terms))
    arrays = np.array(first), np.array(below, float), np.array(start), np.array(terms, int), np.array(running)
    return list(number), Mixtures(*arrays)
