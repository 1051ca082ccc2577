"""One operation's log-likelihood as a function of a model's numbers, with its derivatives."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.threads import thread_count
from fetaflow.likelihood.choices import Choices
from fetaflow.likelihood.effects import has_rate
from fetaflow.likelihood.kernels.degree_totals import WORDS
from fetaflow.likelihood.mixing import mixture, served
from fetaflow.likelihood.probabilities import Table, choice_table
from fetaflow.likelihood.slots import change_probabilities, chunks, paired_slots, partners
from fetaflow.likelihood.timing import even_intercept
from fetaflow.limits import FEWER_LINKS, require_memory
from fetaflow.models import Formula, Part, Term
from fetaflow.models.components import DEGREES, Parameter
from fetaflow.models.tables import ExtremeWeightsError

from .class_slopes import DOUBLING, ClassSlopes
from .classes import with_classes
from .effect_slopes import EffectSlopes

# Shape numbers are differentiated by central differences, so a component needs no derivative of its own.
STEP = 1e-4
_SHORT_STEP = 1e-7
_STEPS_AT_ONCE = 4  # each holds two tables
_SPARE_TABLES = 8  # about what a fit holds beside a table for each number

LEAST_PROBABILITY = 1e-150  # of a change that has a gradient: any less, and its square would overflow
NO_SHAPES = np.zeros(0, np.int64)


class Shape(NamedTuple):
    term: int
    parameter: Parameter

    @property
    def is_plain(self) -> bool:
        """Whether it is anything but the weight of a class."""
        return self.parameter.kind != "classes"

    @property
    def is_coefficient(self) -> bool:
        return self.parameter.kind == "coefficient"

    def to_fit_scale(self, value: float) -> float:
        return math.log(value) if self.parameter.logarithmic else value

    def from_fit_scale(self, value: float) -> float:
        return math.exp(min(value, 700)) if self.parameter.logarithmic else float(value)


class Derivatives(NamedTuple):
    gradient: Array
    information: Array  # observed: minus the Hessian
    outer: Array  # of each change's gradient, with shapes taken as if their term had weight 1
    largest_share: Array  # of any one change's probability that each term holds


def _term_at(terms: list[Term], shapes: list[Shape], place: int, point: Array, digits: int = 17) -> Term:
    pairs = zip(shapes, point[len(terms) :], strict=True)
    values = (shape.from_fit_scale(x) for shape, x in pairs if shape.term == place)
    return terms[place].with_shapes(float(f"{value:.{digits}g}") for value in values)


class Likelihood:
    """A point is every term's weight, part after part, and then the shape numbers that are left to fit."""

    def __init__(
        self,
        choices: Choices,
        operation: str,
        parts: Sequence[Part],
        known: Mapping[Term, Array] | None = None,
        counted: Array | None = None,
    ) -> None:
        """`known` has probabilities that need no replay. `counted` marks the changes to sum, if not all."""
        self.named = [term for part in parts for term in part.formula.terms]  # as the user wrote them
        parts = [with_classes(part, choices, operation) for part in parts]
        self.choices, self.operation, self.parts = choices, operation, parts
        self.sets = choices.sets[operation]
        self.terms = [term for part in parts for term in part.formula.terms]
        self.part_of = np.repeat(np.arange(len(parts)), [len(part.formula.terms) for part in parts])
        self.shapes = [Shape(place, shape) for place, term in enumerate(self.terms) for shape in term.shapes]
        self.owner = np.array([*range(len(self.terms)), *(shape.term for shape in self.shapes)])
        self.open_weights = np.array([weight is ... for part in parts for weight in part.formula.weights])
        self.masks = [served(part, choices, operation) for part in parts]
        require_memory(
            self.sets.size.size * 8 * (len(self.owner) + _SPARE_TABLES),
            f"Fitting {len(self.owner):,} numbers to {len(self.sets.rows):,} {operation} links",
            FEWER_LINKS,
        )
        self.table: Table = {}
        self._ahead: Table = {}  # the moved terms that the next derivatives will need
        self._classes: dict[int, tuple[bytes, ClassSlopes]] = {}  # by a block's first place
        self.known, self._started = known or {}, False
        self._counted = self._wanted = np.ones(1, bool) if counted is None else counted
        self._latest: tuple[Array, Derivatives] | None = None
        self._last: tuple[bytes, Array] = (b"", np.zeros(0))
        self._rough = choices.are_probes  # no Hessian is to follow
        owners = {shape.term for shape in self.shapes if shape.is_coefficient}
        self._effects = {place: self._effect_slopes(place, of_waits=False) for place in owners}
        timed = [place for place, term in enumerate(self.terms) if has_rate(term) and term.shapes]
        self._waits = {place: self._effect_slopes(place, of_waits=True) for place in timed}

    def _effect_slopes(self, term: int, of_waits: bool) -> EffectSlopes:
        shapes = enumerate(self.shapes, len(self.terms))
        places = [place for place, shape in shapes if shape.term == term and shape.is_coefficient]
        features = [feature for feature, (number, _) in enumerate(self.terms[term].features) if number is ...]
        term_at = partial(_term_at, self.terms, self.shapes, term)
        return EffectSlopes(
            self.choices, self.operation, term_at, dict(zip(places, features, strict=True)), of_waits
        )

    def start(self) -> Array:
        """Equal shares of the weight that is left, and each shape's first starting value."""
        weights = []
        for part in self.parts:
            given = part.formula.weights
            rest = 1 - sum(weight for weight in given if weight is not ...)
            weights += [rest / given.count(...) if weight is ... else weight for weight in given]
        shapes = [
            even_intercept(self.choices)
            if shape.is_coefficient and shape.parameter.name == "intercept"
            else shape.to_fit_scale(shape.parameter.starts[0])
            for shape in self.shapes
        ]
        return np.array(weights + shapes)

    def point_of(self, parts: Sequence[Part]) -> Array:
        """The point at which the parts are these, which have all their numbers."""
        filled = [term for part in parts for term in part.formula.terms]
        values = [
            value for term, own in zip(self.terms, filled, strict=True) for value in term.shapes_in(own)
        ]
        shapes = [shape.to_fit_scale(value) for shape, value in zip(self.shapes, values, strict=True)]
        return np.array([weight for part in parts for weight in part.formula.weights] + shapes, np.float64)

    def bounds(self) -> tuple[Array, Array]:
        low = [shape.to_fit_scale(shape.parameter.low) + STEP for shape in self.shapes]
        high = [shape.to_fit_scale(shape.parameter.high) - STEP for shape in self.shapes]
        return np.r_[np.zeros(len(self.terms)), low], np.r_[np.ones(len(self.terms)), high]

    def term_at(self, place: int, point: Array, digits: int = 17) -> Term:
        return _term_at(self.terms, self.shapes, place, point, digits)

    def parts_at(self, point: Array, digits: int = 17) -> list[Part]:
        parts = []
        for number, part in enumerate(self.parts):
            places = np.flatnonzero(self.part_of == number).tolist()
            terms = tuple(self.term_at(place, point, digits) for place in places)
            parts.append(part._replace(formula=Formula(terms, tuple(point[places].tolist()))))
        return parts

    def table_at(self, point: Array, also: Sequence[Term] = ()) -> list[Array]:
        """Each term's probabilities. Those of the last point are kept, since most terms stay as they were."""
        terms = [self.term_at(place, point) for place in range(len(self.terms))]
        self.table = {term: kept[term] for kept in (self.known, self.table) for term in terms if term in kept}
        for place, slopes in self._effects.items():
            if terms[place] not in self.table:
                logs = slopes.scores(point, self._sure_shares(place)).logs
                self.table[terms[place]] = np.where(np.isnan(logs), 1 / self.sets.size, np.exp(logs))
        if missing := [term for term in terms if term not in self.table]:
            self._ahead = {}  # frees its memory before more is taken
            found = choice_table(self.choices, self.operation, [*missing, *also], often=bool(self.shapes))
            self.table |= {term: found[term] for term in missing}
            self._ahead = {term: found[term] for term in also if term not in missing}
        return [self.table[term] for term in terms]

    def _sure_shares(self, place: int) -> Array | None:
        """Its share of each slot, if that is known beforehand: one replay then gives its Hessian too."""
        part = self.part_of[place]
        if self._rough or len(self.parts[part].formula.terms) > 1 or len(self.sets.size) > 2:
            return None
        return np.broadcast_to(self.masks[part] & self._counted, self.sets.size.shape)

    def _wait_shares(self) -> Array:
        is_first = np.arange(len(self.sets.size))[:, None] == 0
        return np.broadcast_to(is_first & self.sets.present & self._counted, self.sets.size.shape)

    def mixed(self, point: Array) -> Array:
        if point.tobytes() != self._last[0]:
            self.table_at(point)
            self._last = (
                point.tobytes(),
                mixture(self.parts_at(point), self.masks, self.table, self.sets.blank()),
            )
        return self._last[1]

    def logs(self, point: Array) -> Array:
        """Each change's log-probability; with a `rate`, that of the wait before it too."""
        with np.errstate(divide="ignore"):
            logs = np.log(change_probabilities(self.mixed(point)))
        for slopes in self._waits.values():
            logs += np.nan_to_num(slopes.scores(point, self._wait_shares()).logs[0], neginf=-np.inf)
        return logs

    def counted_logs(self, point: Array) -> Array:
        """Those of the changes that the likelihood sums."""
        logs = self.logs(point)
        return logs if self._counted.all() else logs[self._counted]

    def count_again(self, point: Array) -> bool:
        """Take back the changes that were left out but are possible at this point. Say if there were any."""
        if self._counted.all():
            return False
        found = self._wanted & ~self._counted & (self.logs(point) > -math.inf)
        if found.any():
            self._counted, self._latest = self._counted | found, None
        return bool(found.any())

    def value(self, point: Array, shapes: Array = NO_SHAPES, rough: bool = False) -> float:
        """Changes that are impossible at the first point asked for are left out: see `possible_start`.

        Where derivatives by `shapes` are to follow, their replays run alongside, if there is room to spare.
        """
        self._rough, shapes = rough, shapes[~np.isin(self.owner[shapes], list(self._effects))]
        stepped = [place for place in shapes if rough or self._block(place) is None]
        moved = [term for place in stepped[:WORDS] for term in self._moved(point, [place], rough)]
        room = WORDS if all(term.goes_by(*DEGREES) for term in moved) else thread_count()
        try:
            self.table_at(point, moved if len(moved) < room else ())
            logs = self.logs(point)
        except ExtremeWeightsError:
            if not self._started:
                raise
            return -math.inf
        if not self._started:
            self._counted, self._started = self._counted & (logs > -math.inf), True
        return float((logs if self._counted.all() else logs[self._counted]).sum())

    def sensitivity(self, point: Array) -> tuple[Array, Array]:
        """The derivative of each change's log-probability by each of its slots, and 1 / its probability."""
        mixed = self.mixed(point)
        probability = change_probabilities(mixed)
        usable = (probability > LEAST_PROBABILITY) & self._counted
        reciprocal = np.divide(1, probability, out=np.zeros_like(probability), where=usable)
        by_slot = partners(mixed)
        by_slot *= reciprocal
        return by_slot, reciprocal

    def derivatives(self, point: Array, shapes: Array, rough: bool = False) -> Derivatives:
        """By every weight, and by the shapes whose places in the point are listed; the others get zeros.

        `rough` takes one replay for each shape, and the scores' outer product as the information.
        """
        sensitivity, reciprocal = self.sensitivity(point)
        directions = dict(enumerate(self.table_at(point)))
        hessian = np.zeros((len(point), len(point)))
        if rough:
            directions |= self._forward_slopes(point, shapes, directions)
        else:
            for term in np.unique(self.owner[shapes]):
                own = shapes[self.owner[shapes] == term]
                slopes, curvatures = self._shape_derivatives(point, own, directions[term], sensitivity)
                directions.update(zip(own, slopes, strict=True))
                hessian[np.ix_(own, own)] = point[term] * curvatures
        gradient, outer, crossed, largest = self._sum_over_changes(
            len(point), directions, sensitivity, reciprocal
        )
        hessian[shapes, self.owner[shapes]] = hessian[self.owner[shapes], shapes] = gradient[shapes]
        scale = np.r_[np.ones(len(self.terms)), point[self.owner[len(self.terms) :]]]
        information = (outer - crossed - crossed.T) * np.outer(scale, scale) - hessian
        if rough and len(shapes):
            information = outer * np.outer(scale, scale)
        found = Derivatives(gradient * scale, information, outer, largest * point)
        for term, waits in self._waits.items():
            if len(own := shapes[self.owner[shapes] == term]):
                slopes, curvatures = waits.derivatives(point, own, shares := self._wait_shares())
                found.gradient[own] += [np.vdot(shares, slope) for slope in slopes]
                found.information[np.ix_(own, own)] -= curvatures
        if not rough and len(shapes) == len(self.shapes):
            self._latest = point, found
        return found

    def slot_scores(self, point: Array, places: Array, shares: Array) -> list[Array]:
        """For each listed number, the derivative of each slot's log-probability, times that slot's share."""
        mixed, directions = self.mixed(point), dict(enumerate(self.table_at(point)))
        weighted = np.divide(shares, mixed, out=np.zeros_like(mixed), where=mixed > LEAST_PROBABILITY)
        slopes = self._forward_slopes(point, places[places >= len(self.terms)], directions)
        scores = []
        for place in places:
            own = (
                slopes.pop(place) * point[self.owner[place]] if place in slopes else directions[place].copy()
            )
            own *= weighted
            own *= self.masks[self.part_of[self.owner[place]]]
            scores.append(own)
        for term, waits in self._waits.items():
            timed = np.flatnonzero((self.owner[places] == term) & (places != term))
            for index, slope in zip(timed, waits.derivatives(point, places[timed], None)[0], strict=True):
                scores[index] += slope * self._wait_shares()
        return scores

    def derivatives_near(self, point: Array) -> Derivatives:
        """By everything. Those of the last step serve, if it hardly moved."""
        if self._latest and np.abs(self._latest[0] - point).max() < 2e-5:
            return self._latest[1]
        return self.derivatives(point, np.arange(len(self.terms), len(point)))

    def _sum_over_changes(
        self, size: int, directions: dict[int, Array], sensitivity: Array, reciprocal: Array
    ) -> tuple[Array, Array, Array, Array]:
        gradient, largest = np.zeros((2, size))
        outer, crossed = np.zeros((2, size, size))
        # Each slot has its own few directions: those of the parts that serve it.
        serves = [mask.any(axis=1) for mask in self.masks]
        places = [
            [p for p in directions if serves[self.part_of[self.owner[p]]][s]] for s in range(len(sensitivity))
        ]
        for chunk in chunks(len(reciprocal)):
            slopes = [self._gather(directions, own, slot, chunk) for slot, own in enumerate(places)]
            scores = np.zeros((size, len(reciprocal[chunk])))
            for slot, own in enumerate(places):
                scores[own] += slopes[slot] * sensitivity[slot, chunk]
            gradient += scores.sum(axis=1)
            largest = np.maximum(largest, scores.max(axis=1))
            outer += scores @ scores.T
            for first, second in paired_slots(len(places)):
                crossed[np.ix_(places[first], places[second])] += (
                    slopes[first] * reciprocal[chunk]
                ) @ slopes[second].T
        return gradient, outer, crossed, largest

    def _gather(self, directions: dict[int, Array], places: list[int], slot: int, chunk: slice) -> Array:
        if not places:  # the other order of a link, where no act is a lone link
            return np.zeros((0, len(self.sets.rows[chunk])))
        gathered = np.stack([directions[place][slot, chunk] for place in places])
        for row, place in zip(gathered, places, strict=True):
            if (mask := self.masks[self.part_of[self.owner[place]]]).shape[1] > 1:
                row *= mask[slot, chunk]
        return gathered

    def _moved(self, point: Array, places: Sequence[int], rough: bool) -> list[Term]:
        """The term with these of its shapes a step higher and, unless `rough`, a step lower."""
        along = np.isin(np.arange(len(point)), places)
        steps = (_SHORT_STEP,) if rough else (STEP, -STEP)
        return [self.term_at(self.owner[places[0]], point + step * along) for step in steps]

    def _tables_of(self, moves: list[list[Term]]) -> Iterator[list[Array]]:
        """Each move's tables, which the caller may overwrite."""
        for start in range(0, len(moves), _STEPS_AT_ONCE):
            some = moves[start : start + _STEPS_AT_ONCE]
            terms = [term for move in some for term in move]
            table = {term: self._ahead.pop(term) for term in terms if term in self._ahead}
            table |= choice_table(
                self.choices, self.operation, (term for term in terms if term not in table), often=True
            )
            for move in some:
                yield [table[term].copy() if terms.count(term) > 1 else table.pop(term) for term in move]

    def _forward_slopes(self, point: Array, shapes: Array, centres: dict[int, Array]) -> dict[int, Array]:
        exact: dict[int, Array] = {}
        for term, effects in self._effects.items():
            own, shapes = shapes[self.owner[shapes] == term], shapes[self.owner[shapes] != term]
            if len(own):
                of_logs = effects.derivatives(point, own, None)[0]
                exact |= {place: slope * centres[term] for place, slope in zip(own, of_logs, strict=True)}
        tables = self._tables_of([self._moved(point, [place], rough=True) for place in shapes])
        return exact | {
            place: (higher - centres[self.owner[place]]) / _SHORT_STEP
            for place, (higher,) in zip(shapes, tables, strict=True)
        }

    def _shape_derivatives(
        self, point: Array, places: Array, centre: Array, sensitivity: Array
    ) -> tuple[list[Array], Array]:
        """A term's slope along each of its shapes, and its second derivatives summed over the changes."""
        mask = self.masks[self.part_of[self.owner[places[0]]]]
        weighted = sensitivity if mask.all() else sensitivity * mask
        if effects := self._effects.get(self.owner[places[0]]):
            of_logs, hessian = effects.derivatives(point, places, shares := weighted * centre)
            hessian += [[np.einsum("sc,sc,sc", shares, one, other) for other in of_logs] for one in of_logs]
            return [own * centre for own in of_logs], hessian

        def slopes_and_curvatures(moves: list[list[int]]) -> Iterator[tuple[Array, float]]:
            for higher, lower in self._tables_of([self._moved(point, move, rough=False) for move in moves]):
                higher -= lower
                lower -= centre
                curvature = np.einsum("sc,sc", weighted, higher) + 2 * np.einsum("sc,sc", weighted, lower)
                higher /= 2 * STEP
                yield higher, curvature / STEP**2

        blocks = [self._block(place) for place in places]
        slopes, curvatures = [centre] * len(places), np.zeros((len(places), len(places)))
        plain = np.flatnonzero([block is None for block in blocks])
        for own, found in zip(
            plain, slopes_and_curvatures([[place] for place in places[plain]]), strict=True
        ):
            slopes[own], curvatures[own, own] = found
        for block in set(blocks) - {None}:
            members = np.flatnonzero([other == block for other in blocks])
            classes = self._class_slopes(point, places[members], np.delete(places, members), centre)
            curvatures[np.ix_(members, members)] = classes.move_to(point[places[members]], centre, weighted)
            for member, slope in zip(members, classes.slopes, strict=True):
                slopes[member] = slope
        pairs = [
            (one, other)
            for one, other in combinations(range(len(places)), 2)
            if blocks[one] is None or blocks[one] != blocks[other]
        ]
        together = slopes_and_curvatures([[places[one], places[other]] for one, other in pairs])
        for (one, other), (_, both) in zip(pairs, together, strict=True):
            curvatures[one, other] = curvatures[other, one] = (
                both - curvatures[one, one] - curvatures[other, other]
            ) / 2
        return slopes, curvatures

    def _block(self, place: int) -> int | None:
        return self.shapes[place - len(self.terms)].parameter.block

    def _class_slopes(self, point: Array, block: Array, others: Array, centre: Array) -> ClassSlopes:
        """Those of an earlier point serve, while the term's other shapes stay as they were."""
        first, rest = int(block[0]), point[others].tobytes()
        rest_then, kept = self._classes.pop(first, (rest, None))
        if kept is None or rest_then != rest or not kept.reaches(point[block]):
            del kept  # frees its memory before more is taken
            steps = DOUBLING * np.eye(len(point))[block]
            tables = self._tables_of([[self.term_at(self.owner[first], point + step)] for step in steps])
            kept = ClassSlopes(point[block], centre, (own for (own,) in tables))
        self._classes[first] = rest, kept
        return kept
