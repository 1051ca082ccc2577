"""Rules that change over time: estimates in moving windows, and change points."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.errors import FetaflowError
from fetaflow.history import History
from fetaflow.history.estimates import with_estimates
from fetaflow.history.filters import times_for
from fetaflow.likelihood.choices import Choices, extract_choices
from fetaflow.models import Model, ModelSpec
from fetaflow.readers import parse_duration

from .fits import Fit, fit_split
from .objective import Likelihood
from .optimiser import climb_from_near
from .reopening import Reopened, reopened
from .support import with_every_term

_SHORTEST_PERIOD = 0.02  # as a share of the scored changes
_MOST_WINDOWS = 2000
_ROUNDS = 5
_TOLERANCE = 0.05
_KEPT_FITS = 8


@dataclass(frozen=True, eq=False, repr=False)
class ChangePoints(Fit):
    """The fit of a model that switches at the change points.

    `changes` gives each one's time, its row in the history, and the deviance that it saves, which is missing
    if a fit that it rests on did not converge.
    """

    changes: pd.DataFrame

    @property
    def rule(self) -> Model:
        """The model of each period, with the numbers that could change left out."""
        return Model(self.asked.formulas)


def _open_model(spec: Fit | ModelSpec) -> Reopened:
    model = spec.model if isinstance(spec, Fit) else Model.parse(spec)
    if isinstance(spec, Fit) and not model.switches:
        return reopened(spec)
    if model.is_fitted or model.switches:
        raise FetaflowError(
            f"'{model}' has no numbers that could change. Leave some out, as in 'degree + random', "
            "or give a fit of a model that does not switch."
        )
    return Reopened(model, None)


def windows(
    history: History | Choices, model: Fit | ModelSpec, count: int, duration: Any = None
) -> pd.DataFrame:
    """`fetaflow.windows`, for a given model."""
    whole, (asked, near) = with_estimates(extract_choices(history), model), _open_model(model)
    whole.require_some()
    full, tables = whole.history, []
    even = np.linspace(full.warmup, len(full), count + 2).round().astype(int)
    edges = np.unique(even) if duration is None else _edges_in_time(full, duration)
    for window, (start, stop) in enumerate(zip(edges, edges[2:], strict=False)):
        if start < stop and (choices := Choices(replace(full.head(stop), warmup=start))).count:
            table = fit_split(choices, None, asked, near).parameters
            times = (np.nan, np.nan) if full.time is None else full.time[[start, stop - 1]]
            where = {
                "window": window,
                "first_change": start + 1,
                "last_change": stop,
                "start": times[0],
                "end": times[1],
            }
            tables.append(table.assign(**where)[[*where, *table.columns]])
    if not tables:
        raise FetaflowError("There are too few links for windows: shorten the warm-up.")
    return pd.concat(tables, ignore_index=True)


def _edges_in_time(history: History, duration: Any) -> Array:
    """The row at each half of the duration from the first scored link, until a window holds the last."""
    times = times_for("A duration", history.time)[history.warmup :]
    elapsed, span = times - times.iloc[0], parse_duration(duration, times)
    if not span or elapsed.iloc[-1] / span > _MOST_WINDOWS / 2:
        raise FetaflowError(f"Windows of {duration!r} would be over {_MOST_WINDOWS:,}. Make them longer.")
    halves = 2 * (elapsed / span).to_numpy()
    return history.warmup + np.searchsorted(halves, np.arange(max(int(halves[-1]) + 2, 3)))


class _Split(NamedTuple):
    gain: float
    row: int
    start: int
    stop: int
    converged: bool = True


def change_points(history: History | Choices, model: Fit | ModelSpec, most: int) -> ChangePoints:
    """`fetaflow.change_points`, for a given model."""
    choices, (asked, near) = with_estimates(extract_choices(history), model), _open_model(model)
    choices.require_some()
    periods = _Periods(fit_split(choices, None, asked, near))
    penalty = (periods.numbers + 1) * np.log(choices.count) / 2
    found: list[_Split] = []
    waiting = [periods.best_split(choices.history.warmup, len(choices.history))]
    while len(found) < most and (split := max(waiting)).gain > penalty:
        found.append(split)
        waiting.remove(split)
        waiting += [periods.best_split(split.start, split.row), periods.best_split(split.row, split.stop)]
    converged = all(split.converged for split in found + waiting)
    found = periods.placed(found) if len(found) > 1 else found
    # Without one split, its neighbours part longer periods, so each is judged again.
    while doubtful := [split for split in found if split.gain <= penalty or periods.is_drift(split)]:
        found.remove(min(doubtful))
        found = periods.placed(found)
    converged = converged and all(split.converged for split in found)
    times: list[Any] = [split.row if periods.time is None else periods.time[split.row] for split in found]

    def in_each_period(rule: Model) -> Model:
        return Model(rule.formulas, tuple((str(time), rule) for time in times))

    switching = fit_split(
        choices, None, in_each_period(asked), near and in_each_period(near), converged=converged
    )
    table = {
        "time": times,
        "change": [split.row + 1 for split in found],
        "deviance_saved": [2 * s.gain if s.converged else np.nan for s in found],
    }
    return ChangePoints(**switching.fields(), changes=pd.DataFrame(table))


class _Periods:
    """Fits of stretches of a history, each starting from the fit of the whole."""

    def __init__(self, whole: Fit) -> None:
        self._whole, history = whole, whole.training.history
        self.time = history.time
        self._rows = np.arange(len(history))
        self._may_start = np.r_[
            False, self._rows[1:] > 0 if self.time is None else self.time[1:] > self.time[:-1]
        ]
        self._shortest = max(10, int(_SHORTEST_PERIOD * (len(history) - history.warmup)))
        self._known, self.numbers = {}, 0
        for operation, point in whole.points.items():
            likelihood = Likelihood(whole.training, operation, whole.asked.parts(operation))
            likelihood.table_at(point)
            self._known[operation] = likelihood.table
            self.numbers += sum(part.formula.open_numbers for part in likelihood.parts)

        self._logs = lru_cache(_KEPT_FITS)(self._fitted_logs)

    def _fitted_logs(self, start: int, stop: int) -> tuple[Array, bool]:
        """Each row's log-probability under the fit of these rows, and whether that converged."""
        whole, logs, converged = self._whole, np.zeros(len(self._rows)), True
        for operation, peak in whole.points.items():
            rows = whole.training.sets[operation].rows
            parts, counted = whole.asked.parts(operation), (rows >= start) & (rows < stop)
            likelihood = Likelihood(whole.training, operation, parts, self._known[operation], counted)
            shapes = np.arange(len(likelihood.terms), len(peak))
            found = climb_from_near(likelihood, with_every_term(likelihood, peak, 0.1), shapes, _TOLERANCE)
            logs[rows], converged = likelihood.logs(found.point), converged and found.converged
        # An impossible choice is a large finite loss here, so that sums can be compared.
        return logs.clip(min=-700), converged

    def best_split(self, start: int, stop: int, guess: int | None = None) -> _Split:
        """From a few first guesses: fit both sides, move the split to where they do best, and repeat."""
        allowed = (
            start
            + self._shortest
            + np.flatnonzero(self._may_start[start + self._shortest : max(stop - self._shortest, 0)])
        )
        if not len(allowed):
            return _Split(-np.inf, start, start, stop)
        together, converged = self._logs(start, stop)

        def moved(row: int) -> _Split:
            (before, first), (after, second) = self._logs(start, row), self._logs(row, stop)
            gains = np.cumsum((before - after)[start:stop])[allowed - start - 1]
            gains += (after - together)[start:stop].sum()
            best = int(allowed[gains.argmax()])
            return _Split(float(gains.max()), best, start, stop, converged and first and second)

        best = max(
            map(moved, [guess] if guess else [start + (stop - start) * share // 4 for share in (1, 2, 3)])
        )
        for _ in range(_ROUNDS):
            best, last = max(best, moved(best.row)), best
            if best.gain < last.gain + 0.1:
                break
        return best

    def placed(self, splits: list[_Split]) -> list[_Split]:
        """Splits that were placed before their neighbours were known, each placed again between them."""
        history, again = self._whole.training.history, []
        rows = [history.warmup, *sorted(split.row for split in splits), len(history)]
        for place in range(1, len(rows) - 1):
            again.append(self.best_split(rows[place - 1], rows[place + 1], rows[place]))
            rows[place] = again[-1].row
        return again

    def is_drift(self, split: _Split) -> bool:
        """Whether a smooth passage from the earlier fit to the later one does as well as the step.

        A formula that only imitates the true one drifts so, as the network grows.
        """
        _, row, start, stop, _ = split
        before, after = (self._logs(*own)[0][start:stop] for own in ((start, row), (row, stop)))
        # In a blend of the two fits, this is the slope of a row's log-probability by the later one's share.
        slopes, rows = np.tanh((after - before) / 2), self._rows[start:stop] + 1.0

        def gain(*courses: Array) -> float:
            """To second order, where that share is linear in these."""
            design = np.stack([np.ones(len(rows)), *courses], axis=1) * slopes[:, None]
            return float(design.sum(axis=0) @ np.linalg.lstsq(design, np.ones(len(rows)))[0])

        return gain(rows / stop, np.log(rows / stop)) >= gain(rows > row)
