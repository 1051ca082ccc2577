"""The outer model of a forecast: how many acts there will be, when, and of what shapes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.events import Event, is_event
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.history import nodes_after
from fetaflow.limits import require_room

from .time_grid import TimeGrid
from .trends import FEWEST, Trend

_PERIODS = 20  # of the past
_LATER_PERIODS, _ACTS_IN_PERIOD = 20, 30  # at most so many, with about so many acts at least
_PATHS = 2000
_RECENT = 0.1  # an act's chance to be copied halves over this share of the acts
_RIDGE = 1e-4
_ROWS = 2  # a column of a shape


class Acts(NamedTuple):
    """Later acts, each with the shape of an observed one."""

    firsts: Array  # the observed one's first row
    lengths: Array
    times: Array


class OuterModel:
    """The rate of acts has a trend. So have their newcomers, their sizes and their removals.

    Later acts copy recent ones, which are reweighted to have the means that those trends call for.
    """

    def __init__(self, history: History) -> None:
        assert history.time is not None
        self.grid = TimeGrid(history.time)
        positions = self.grid.positions(history.time)
        start = positions[max(history.warmup - 1, 0)]
        # Link by link, a newcomer's links go together.
        bounds = np.flatnonzero(
            np.r_[history.starts_act & ~is_event(history.operation, Event.FURTHER_LINK), True]
        )
        bounds = bounds[np.r_[positions, np.inf][bounds] > start]
        self._firsts, times = bounds[:-1], positions[bounds[:-1]]
        if len(times) < FEWEST or times[0] == times[-1]:
            raise FetaflowError(
                f"A forecast needs at least {FEWEST} acts after the warm-up's last time, at two times or "
                f"more. This history has {len(times):,}, at {len(np.unique(times)):,}."
            )
        self._gaps, self.span = np.diff(times, prepend=start), -start
        if self.grid.is_discrete:  # a gap's first step is the clock's coarseness, which all acts share
            self._gaps += (steps := np.minimum(self._gaps, 1)).mean() - steps
        removed = np.cumsum(is_event(history.operation, Event.REMOVAL))
        totals = (np.r_[0, nodes_after(history.operation)][bounds], bounds, np.r_[0, removed][bounds])
        shapes = np.stack([np.ones(len(times), np.int64), *map(np.diff, totals)], axis=1)
        self._lengths = shapes[:, _ROWS]
        self._fit_trends(shapes, times, _edges(start, times))
        self._sort_by_shape(shapes)

    def _fit_trends(self, shapes: Array, times: Array, edges: Array) -> None:
        """Each part of a shape is set against what the parts before it imply, so no trend counts twice."""
        cuts = np.searchsorted(times, edges, "right")
        sums = np.diff(np.r_[np.zeros_like(shapes[:1]), np.cumsum(shapes, axis=0)][cuts], axis=0)
        self._rate = Trend(edges, sums[:, 0], np.diff(edges))
        self._recent_rate = (cuts[-1] - cuts[len(cuts) // 2 - 1]) / (edges[-1] - edges[len(cuts) // 2 - 1])
        self._parts: list[tuple[Array, Trend | None]] = []
        shapes = shapes[: cuts[-1]]
        for part in range(1, shapes.shape[1]):
            implied = np.linalg.lstsq(shapes[:, :part], shapes[:, part])[0]
            trend, left = None, np.var(shapes[:, part] - shapes[:, :part] @ implied)
            if left > 1e-12:
                exposure = np.maximum(sums[:, :part] @ implied, 1e-9)
                trend = Trend(edges, sums[:, part], exposure, left / shapes[:, part].mean())
            self._parts.append((implied, trend))

    def _sort_by_shape(self, shapes: Array) -> None:
        self._order = np.lexsort(shapes.T[::-1])
        shapes = shapes[self._order]
        starts = np.flatnonzero(np.r_[True, (shapes[1:] != shapes[:-1]).any(axis=1)])
        recency = 2 ** ((self._order - len(shapes)) / max(_RECENT * len(shapes), 50))
        self._running = np.r_[0, np.cumsum(recency)]
        self._shapes, self._bounds = shapes[starts, 1:], self._running[np.r_[starts, len(shapes)]]

    def paths(self, horizon: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """The edges of later periods; and by path and period, the acts, newcomers, rows and removals."""
        periods = int(np.clip(self._recent_rate * horizon / _ACTS_IN_PERIOD, 1, _LATER_PERIODS))
        edges = np.linspace(0, horizon, periods + 1)
        edges = np.unique(edges.round()) if self.grid.is_discrete else edges
        acts = self._rate.draw(edges, np.tile(np.diff(edges), (_PATHS, 1)), rng)
        running = np.floor(np.cumsum(acts, axis=1) + rng.random((_PATHS, 1)))
        amounts = np.diff(running, prepend=0)[..., None]
        for (implied, trend), seen in zip(self._parts, self._shapes.T, strict=True):
            amount = np.maximum(amounts @ implied, 0)
            amount = trend.draw(edges, amount, rng) if trend else amount
            amounts = np.dstack(
                [amounts, amount.clip(*(amounts[..., 0] * end for end in (seen.min(), seen.max())))]
            )
        return edges, amounts

    def draw(self, horizon: float, replicates: int, rng: np.random.Generator) -> Iterator[Acts]:
        """Paths are cheap and networks are not, so the replicates take evenly spaced quantiles of many."""
        edges, paths = self.paths(horizon, rng)
        rows = paths[..., _ROWS].sum(axis=1)
        taken = np.argsort(rows)[np.arange(1, replicates + 1) * _PATHS // (replicates + 1)]
        require_room(rows[taken[-1]], "The upper end of this forecast")
        for path in paths[rng.permutation(taken)]:
            drawn = [self._acts(amounts, rng) for amounts in path]
            times = [self._times(*own, rng) for own in zip(drawn, edges, edges[1:], strict=False)]
            acts = np.concatenate(drawn)
            yield Acts(self._firsts[acts], self._lengths[acts], self.grid.times(np.concatenate(times)))

    def _acts(self, amounts: Array, rng: np.random.Generator) -> Array:
        """By systematic sampling of shapes, since the amounts have their noise already."""
        if not (count := int(amounts[0])):
            return np.zeros(0, np.int64)
        masses = np.diff(self._bounds)
        shares = np.cumsum(_tilted(masses, self._shapes, amounts[1:] / count))
        shape = np.searchsorted(shares[:-1], (rng.permutation(count) + rng.random()) / count)
        goal = self._bounds[shape] + rng.random(count) * masses[shape]
        return self._order[np.searchsorted(self._running[1:-1], goal, "right")]

    def _times(self, acts: Array, start: float, stop: float, rng: np.random.Generator) -> Array:
        """Each act keeps the wait before it, scaled to the period, so bursts stay."""
        waited, spare = np.cumsum(self._gaps[acts]), self.span / len(self._gaps)
        return stop - (stop - start) * (waited[-1:] - waited + spare * rng.random()) / (waited[-1:] + spare)


def _edges(start: float, times: Array) -> Array:
    """Of about even periods. Each ends at an act's time, so that none splits a coarse time such as a year."""
    distinct, counts = np.unique(times, return_counts=True)
    if len(counts) > 3 and FEWEST < counts[-4:-1].min() / 2 > counts[-1]:
        distinct = distinct[:-1]  # the data seem to stop partway through their last time
    ends = np.searchsorted(distinct, np.linspace(start, distinct[-1], _PERIODS + 1)[1:], "right") - 1
    return np.r_[start, distinct[np.unique(ends[ends >= 0])]]


def _tilted(masses: Array, values: Array, means: Array) -> Array:
    """The shares nearest to `masses`, in relative entropy, under which `values` have these means.

    A slight ridge gives an answer where no shares have them.
    """
    logs, centred = np.log(masses / masses.sum()), values - means
    tilt, ridge = np.zeros(len(means)), _RIDGE * np.eye(len(means))

    def loss(tilt: Array) -> float:
        return float(np.logaddexp.reduce(logs + centred @ tilt) + tilt @ ridge @ tilt / 2)

    for _ in range(50):
        shares = np.exp((own := logs + centred @ tilt) - np.logaddexp.reduce(own))
        miss = shares @ centred
        curvature = (centred.T * shares) @ centred - np.outer(miss, miss) + ridge
        step = np.linalg.solve(curvature, gradient := miss + ridge @ tilt)
        if step @ gradient < 1e-10:
            break
        while loss(tilt - step) > loss(tilt):
            step /= 2
        tilt -= step
    return shares
