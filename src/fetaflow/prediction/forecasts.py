"""What a network will be at a date."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.displayable import Displayable
from fetaflow.errors import FetaflowError, share, whole_number
from fetaflow.fitting.comparison import require_unseen
from fetaflow.history import History
from fetaflow.history.estimates import with_estimates
from fetaflow.history.history import links_after, nodes_after, require_history
from fetaflow.history.holdout import holdout_start
from fetaflow.history.lookup import time_ahead
from fetaflow.models import Model, ModelSpec
from fetaflow.progress import shows_progress
from fetaflow.simulation.continuation import continued
from fetaflow.simulation.growth import Seed, generator
from fetaflow.simulation.outer_trends import OuterModel
from fetaflow.simulation.runner import Runner
from fetaflow.simulation.time_grid import TimeGrid
from fetaflow.statistics import summarize

from .intervals import intervals

_POINTS = 20  # of the curves, on each side of the start
_RECENT = 0.1  # of the time since the warm-up


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Displayable):
    """A network at the time `until`, as seen from the time `start`.

    In each table `forecast` is the median of the replicates, and `lower` to `upper` a 90% interval. With a
    holdout, `actual` is what happened. `statistics` has a row for each count and statistic, and `degrees` one
    for each node that is there at the start. `counts` follows the counts over time, from before the start.
    `networks` are the replicates: histories whose warm-up is the real one.
    """

    start: Any
    until: Any
    statistics: pd.DataFrame
    degrees: pd.DataFrame
    counts: pd.DataFrame
    networks: list[History]

    def tables(self) -> dict[str, pd.DataFrame]:
        """By their names among a run's results."""
        return {"forecast": self.statistics.reset_index(), "forecast_counts": self.counts}

    @property
    def title(self) -> str:
        return f"Forecast from {self.start} to {self.until}, with 90% intervals"

    def __repr__(self) -> str:
        table = self.statistics.to_string(float_format="{:.6g}".format, na_rep="", index_names=False)
        return f"{self.title}\n{table}"


@shows_progress("Forecasting")
def forecast(
    model: ModelSpec,
    history: History,
    until: Any = None,
    replicates: int = 20,
    seed: Seed = None,
    *,
    holdout: float | None = None,
) -> Forecast:
    """Grow a history on to a date, with intervals for its counts, its statistics and each node's degree.

    The model says who is chosen. How many acts there are, and of what shapes, follows the history's trends.

    Parameters
    ----------
    model : a fit, or a model with all its numbers.
    history : the links so far, with their times.
    until : a time as the links give theirs, a date, or a length of time such as "6 months".
    replicates : how many networks to grow. With more, the intervals' ends vary less.
    seed : the same seed gives the same forecast.
    holdout : the last share of the scored links to forecast without seeing them, and to compare with.
        `until` is then the history's end, unless it is given.

    Raises
    ------
    FetaflowError : for a history without times or with too few, a date that is past or too far ahead,
        or a fit that has seen the held-out links.

    >>> import fetaflow as ff
    >>> history = ff.grow("degree", nodes=1000, outer={"new": 2}, seed=1)  # a newcomer at each tick
    >>> forecast("degree", history, until="500 units", seed=1).statistics["forecast"][:2].round(-1).tolist()
    [1500.0, 3000.0]
    """
    replicates, rng, parsed = whole_number("replicates", replicates, 2), generator(seed), Model.parse(model)
    require_history("history", history).clock.require_times("A forecast")
    known = history
    if holdout is not None and share("holdout", holdout):
        known = _before_holdout(history, model, holdout)
    elif until is None:
        raise FetaflowError('Say how far to forecast: until="2005-06-01", until="6 months", or holdout=0.2.')
    known = with_estimates(known, model)
    outer = OuterModel(known)
    assert history.time is not None
    end = time_ahead(_plain(history.time[-1]) if until is None else until, known)
    start, (horizon,) = history.time[len(known) - 1], outer.grid.positions(end)
    if horizon <= 0:
        following = f", and its next time would be {_plain(outer.grid.times(np.ones(1))[0])}"
        raise FetaflowError(
            f"until={until!r} leaves nothing to forecast: the history runs to {_plain(start)}"
            f"{following * outer.grid.is_discrete}. To forecast links that it has, give holdout."
        )
    networks = [
        Runner(continued(known, acts), parsed, rng, keeps_times=True).finish()
        for acts in outer.draw(horizon, replicates, rng)
    ]
    positions = np.r_[np.linspace(-outer.span, 0, _POINTS + 1)[1:], np.linspace(0, horizon, _POINTS + 1)[:-1]]
    last = outer.grid.times(np.array([horizon])) if outer.grid.is_discrete else end
    times = np.unique(np.r_[outer.grid.times(positions), last])
    actual = history.head(_rows_by(history, times[-1])) if times[-1] <= history.time[-1] else None
    statistics = _table(_statistics, known, networks, actual).rename_axis("statistic")
    statistics["recent_rate"] = _at_recent_rate(known, outer.grid, _RECENT * outer.span, horizon)
    degrees = _table(lambda own: pd.Series(own.degrees()[: known.nodes]), known, networks, actual)
    counts = _over_time(times, start, history, networks)
    return Forecast(
        _plain(start),
        _plain(times[-1]),
        statistics,
        degrees.set_axis(known.names.rename("node")),
        counts,
        networks,
    )


def _before_holdout(history: History, model: ModelSpec, holdout: float) -> History:
    """It ends with a whole time: the rest of a year that is cut would be neither known nor forecast."""
    assert history.time is not None
    first = holdout_start(history, holdout)
    require_unseen("", model, replace(history, warmup=first), holdout)
    if (rows := _rows_by(history, history.time[max(first - 1, 0)])) == len(history):
        raise FetaflowError(
            f"holdout={holdout} holds out no whole time, so there is nothing to forecast: raise it."
        )
    return history.head(rows)


def _plain(time: Any) -> Any:
    return pd.Timestamp(time) if isinstance(time, np.datetime64) else time.item()


def _rows_by(history: History, times: Any) -> Any:
    assert history.time is not None
    return np.searchsorted(history.time, times, "right")


def _counts(history: History, rows: Array) -> pd.DataFrame:
    """After so many rows, of which there must be one."""
    counts = {"nodes": history.founders + nodes_after(history.operation)[rows - 1]}
    counts["links"] = links_after(history.operation)[rows - 1]
    return pd.DataFrame(counts | ({"events": rows} if history.repeats == "keep" else {}), dtype=np.float64)


def _statistics(history: History) -> pd.Series:
    return pd.Series({**_counts(history, np.array([len(history)])).iloc[0], **summarize(history)})


def _table(
    measure: Callable[[History], pd.Series], known: History, networks: list[History], actual: History | None
) -> pd.DataFrame:
    now = measure(known)
    table = intervals([measure(network) for network in networks], now)
    table.insert(0, "now", now)
    return table if actual is None else table.assign(actual=measure(actual))


def _over_time(times: Array, start: Any, history: History, networks: list[History]) -> pd.DataFrame:
    def measure(own: History) -> pd.Series:
        return _counts(own, _rows_by(own, times)).set_axis(times).unstack().rename_axis(["count", "time"])

    assert history.time is not None
    table = intervals([measure(network) for network in networks], measure(history.head(networks[0].warmup)))
    table = table.assign(actual=measure(history)).reset_index()
    table.loc[table["time"] < start, ["forecast", "lower", "upper"]] = np.nan
    table.loc[table["time"] > history.time[-1], "actual"] = np.nan
    return table


def _at_recent_rate(known: History, grid: TimeGrid, lately: float, horizon: float) -> pd.Series:
    """The counts if they go on growing as lately: the baseline that a forecast has to beat."""
    since = -np.ceil(lately) if grid.is_discrete else -lately
    counts = _counts(known, _rows_by(known, grid.times(np.array([since, 0]))))
    return counts.iloc[1] + (counts.iloc[1] - counts.iloc[0]) * horizon / -since
