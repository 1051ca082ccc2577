"""The replays that a kind of term can ask for, and the grouping of terms that can share one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fetaflow.compiled.acts import may_repeat
from fetaflow.compiled.arrays import Array
from fetaflow.compiled.choice_sets import choice_sets
from fetaflow.compiled.incidence import NO_LINKS
from fetaflow.compiled.term_tables import Terms
from fetaflow.compiled.threads import parallel_map
from fetaflow.history.history import nodes_after
from fetaflow.models import Term
from fetaflow.models.components import DEGREES, Basis
from fetaflow.models.kinds import kind_of
from fetaflow.models.kinds.kind import Chunks, PairWeights
from fetaflow.models.tables import degree_table

from .choices import Choices, ChoiceSets
from .effects import score_effects
from .kernels.closure_totals import closure_totals
from .kernels.degree_totals import WORDS, degree_totals
from .kernels.fixed_point import FixedPoint, in_fixed_point
from .kernels.link_totals import link_totals
from .kernels.node_totals import ceilings, node_totals
from .kernels.recorded_totals import recorded_totals
from .kernels.replay import TOTAL, WEIGHT, Plan, Tracker, blank_chunk, in_chunks
from .kernels.triangles import NO_TRIANGLES
from .recordings import recording_of
from .slots import chunks as in_pieces
lazy from .function_totals import FunctionTotals  # NetworkX is slow to import


class Replay(NamedTuple):
    """One pass over the history. It begins when its first chunk is asked for."""

    terms: list[Term]
    chunks: Chunks
    is_compiled: bool  # or else it calls a user's Python, which stays in the user's own thread


def replays(choices: Choices, operation: str, terms: Iterable[Term], often: bool = False) -> list[Replay]:
    """The passes that these terms need, the slower first. Choices that are scored `often` may be recorded."""
    replayer, alone = OperationReplayer(choices, operation, often=often), []
    together: list[tuple[Basis, dict[Term, FixedPoint]]] = []
    for term in terms:
        basis = None if choices.population.has_turnover else next(filter(term.goes_by, DEGREES), None)
        table = basis and in_fixed_point(
            degree_table(term, basis, choices.population), choices.nodes_reaching, WORDS
        )
        if not (basis and table):
            kind = kind_of(term, choices.population)
            alone.append(Replay([term], kind.replay(replayer), kind.is_compiled))
            continue
        for other, tables in together:
            if other == basis and sum(len(own.units) for own in (*tables.values(), table)) <= WORDS:
                tables[term] = table
                break
        else:
            together.append((basis, {term: table}))
    return alone + [
        Replay(list(tables), replayer.by_degree(basis, list(tables.values())), True)
        for basis, tables in together
    ]


def weights_and_totals(
    choices: Choices, operation: str, term: Term, often: bool = False
) -> tuple[Array, Array]:
    """By slot and scored change: the chosen node's weight, and the total over its choice set."""
    return _gathered(choices.sets[operation], replays(choices, operation, [term], often)[0].chunks)


def log_weights(choices: Choices, operation: str, term: Term) -> Array:
    """The logarithms of those weights, for a term that may underflow."""
    found = kind_of(term, choices.population).replay(OperationReplayer(choices, operation, in_logs=True))
    return _gathered(choices.sets[operation], found)[0]


def _gathered(sets: ChoiceSets, chunks: Chunks) -> tuple[Array, Array]:
    weights, totals = np.empty((2, *sets.size.shape))
    for columns, found in chunks:
        weights[:, columns], totals[:, columns] = found[0, :, WEIGHT], found[0, :, TOTAL]
    return weights, totals


class OperationReplayer:
    """A `Replayer` of one operation's choices.

    What its replays share, such as the list of triangles, is worked out when they are asked for. So the
    threads that then run them never work it out twice.
    """

    def __init__(self, choices: Choices, operation: str, in_logs: bool = False, often: bool = False) -> None:
        """`in_logs` has `by_node` give each weight's logarithm, and no totals."""
        self._in_logs, self._often, self._operation = in_logs, often, operation
        self._choices, self._sets = choices, choices.sets[operation]
        self.population = choices.population
        self._among = choice_sets(
            operation == "remove", may_repeat(choices.changes.rules, operation == "new")
        )[1]

    def by_node(self, tables: Callable[..., Terms], uses_triangles: bool) -> Chunks:
        choices, population = self._choices, self.population
        triangles, updates = NO_TRIANGLES, self._sets.plan.updates
        if uses_triangles:
            triangles, (as_third, most) = choices.triangles, choices.triangle_counts
            population, updates = replace(population, most_triangles=most), updates + as_third
        incidence = choices.incidence if self._sets.plan.removals else NO_LINKS
        recording = recording_of(choices, self._operation) if self._often and not uses_triangles else None

        def run(terms: Terms) -> Chunks:
            return self._each_way(
                lambda plan, found: node_totals(
                    choices.changes,
                    plan._replace(updates=updates),
                    triangles,
                    incidence,
                    terms,
                    found,
                    self._in_logs,
                )
            )

        def chunks() -> Chunks:
            terms = tables(population)
            found = recording and recorded_totals(recording, choices.changes, terms, self._sets.size.shape)
            if found is not None:
                yield slice(None), found[None]
            elif terms.settings[0].slope and not self._in_logs:
                yield from self._under_linear_decay(terms, run)
            else:
                yield from run(terms)

        return chunks()

    def _under_linear_decay(self, term: Terms, run: Callable[[Terms], Chunks]) -> Chunks:
        """The decay is level - slope * tick, where neither changes until the node reaches the floor."""
        settings, ticks = np.repeat(term.settings, 2), self._choices.changes.tick
        rate, floor, settings["uses_nodes"] = settings[0].slope, settings[0].floor, True
        births = self._choices.history.births
        twice = Terms(settings, *(np.repeat(table, 2, axis=0) for table in term[1:]))
        factor = twice.by_node if twice.by_node.size else np.ones((2, len(births)))
        levels = run(twice._replace(by_node=factor * [1 + rate * births, np.full(len(births), floor)]))
        slopes = run(twice._replace(by_node=factor * [[rate], [0.0]]))
        rows = self._choosing_rows()
        for (columns, level), (_, slope) in zip(levels, slopes, strict=True):
            yield columns, level - slope * ticks[rows[columns]]

    def complement(self, chunks: Chunks, terms: Terms) -> Chunks:
        sets, history = self._sets, self._choices.history
        arrived = history.founders + nodes_after(history.operation)[self._choosing_rows() - 1]
        for columns, found in chunks:
            level = np.empty(found.shape[-1])
            ceilings(terms, sets.largest_degree[columns].copy(), arrived[columns], level)
            found[0, :, WEIGHT] = level - found[0, :, WEIGHT]
            found[0, :, TOTAL] = level * self._sets.size[:, columns] - found[0, :, TOTAL]
            yield columns, found

    def _choosing_rows(self) -> Array:
        """The rows before which the scored choices were made: for a group's, its first."""
        history, rows = self._choices.history, self._sets.rows
        if history.acts != "group":
            return rows
        starts = np.flatnonzero(history.starts_act)
        return starts[np.searchsorted(starts, rows, side="right") - 1]

    def by_degree(self, basis: Basis, tables: list[FixedPoint]) -> Chunks:
        counts = basis != Basis.IN_DEGREE, basis != Basis.OUT_DEGREE
        return self._each_way(lambda plan, found: degree_totals(plan, tables, counts, found), len(tables))

    def by_paths(self, terms: Terms) -> Chunks:
        choices = self._choices
        missing = [name for name in ("oriented_links", "triangles") if name not in vars(choices)]
        parallel_map(partial(getattr, choices), missing, len(choices.history))
        links_at = choices.links_at if choices.weighs_any_pair else NO_LINKS
        shared = self._among, choices.oriented_links, choices.triangles, links_at, terms.by_degree[0]
        return self._each_way(lambda plan, found: closure_totals(plan, *shared, found))

    def by_link(self, returned: bool) -> Chunks:
        changes, links = self._choices.changes, self._choices.oriented_links
        return self._each_way(
            lambda plan, found: link_totals(changes, plan, self._among, links, returned, found)
        )

    def by_effects(self, term: Term) -> Chunks:
        logs = score_effects(self._choices, self._operation, term).logs
        for columns in in_pieces(logs.shape[1]):
            is_random, own = np.isnan(logs[:, columns]), np.nan_to_num(logs[:, columns], neginf=-np.inf)
            yield columns, np.stack([own if self._in_logs else np.exp(own), ~is_random], axis=1)[None]

    def by_function(self, weights: PairWeights) -> Chunks:
        history = self._choices.history
        return self._chunks([self._sets.plan], lambda _, found: FunctionTotals(history, weights, found))

    def _each_way(self, tracker: Callable[[Plan, Array], Tracker], terms: int = 1) -> Chunks:
        yield from self._chunks(self._sets.plans(), tracker, terms)

    def _chunks(self, plans: list[Plan], tracker: Callable[[Plan, Array], Tracker], terms: int = 1) -> Chunks:
        """Run a tracker for each plan, and merge what they find into the history's order."""
        changes, sets, start = self._choices.changes, self._sets, 0
        runs: list[Iterator[Array]] = [
            in_chunks(changes, plan, tracker(plan, blank_chunk(terms, len(sets.size), plan)))
            for plan in plans
        ]
        for pieces in zip(*runs, strict=True):
            columns, found = (
                slice(start, start := start + sum(piece.shape[-1] for piece in pieces)),
                pieces[0],
            )
            if len(pieces) > 1:
                found = np.empty((*found.shape[:-1], columns.stop - columns.start))
                for plan, piece in zip(plans, pieces, strict=True):
                    found[..., sets.mirrored[columns] == plan.mirrored] = piece
            if sets.present.shape[1] > 1:  # an absent slot may hold what an earlier chunk left there
                found = np.where(sets.present[:, None, columns], found, 0.0)
            yield columns, found
