"""The model that grows: a searched one, with at most three tilts set by simulating the training links.

The likelihood judges each link given the real past. Growth feeds on its own past, so small errors compound,
and whatever lasting differences between nodes the model lacks are lost. Tilts make up for some of that.
"""

from itertools import combinations, count, product

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.term_tables import Sampler
from fetaflow.compiled.threads import parallel_map
from fetaflow.history import History
from fetaflow.history.warmup import act_boundary
from fetaflow.models import Model
from fetaflow.models.components import Basis
from fetaflow.models.kinds import kind_of
from fetaflow.progress import shows_progress
from fetaflow.simulation import grow
from fetaflow.statistics import summarize
from fetaflow.statistics.misses import miss, relative_errors

from .tilts import OF_CLOSURE, TILTS, Tilter

MOST_TILTS = 3
_FEWEST_CHANGES = 5_000  # after the warm-up: with fewer, the statistics are mostly noise
_MANY_CHANGES = 50_000  # from here they vary less, and fewer replicates do
_MOST_CHANGES = 200_000
_ROUNDS = 4
_SIZES = np.arange(-3, 3.1, 0.2).round(1)
_PRICE = 0.002  # in miss, of a tilt's square: of two answers, the one nearer the likelihood's wins
# The miss is easily bought with triangles among quiet nodes. So tilts of closure pay for moving mean
# clustering. Its real value is never used, and stays a fair test.
_FREE_DRIFT, _DRIFT_PRICE = 0.15, 0.5  # in its logarithm; in miss, for each unit beyond that
_NOISE = 3.0  # standard deviations
_LEAST_GAIN = 0.015  # in miss
_ENTROPY = 0x11FE  # keeps these seeds apart from those that a user will judge by


@shows_progress("Tilting")
def lifelike_tilts(model: Model, training: History) -> pd.DataFrame:
    rows = [(name, size, TILTS[name]) for name, size in _sizes(model, training).items()]
    table = pd.DataFrame(rows, columns=["tilt", "size", "meaning"])
    return table.astype({"tilt": "str", "size": float, "meaning": "str"})


def tilted(model: Model, training: History, tilts: pd.DataFrame) -> Model:
    sizes = dict(zip(tilts["tilt"], tilts["size"], strict=True))
    return Tilter(model, _first_part(training)).tilted(sizes) if sizes else model


def _sizes(model: Model, training: History) -> dict[str, float]:
    """None if the model misses by no more than chance, or if no tilt clearly helps."""
    if len(training) - training.warmup < _FEWEST_CHANGES or _is_drawn_in_python(model):
        return {}
    trials = _Trials(model, _first_part(training))
    many = len(training) - training.warmup >= _MANY_CHANGES
    untilted = trials.run(np.zeros(len(trials.names)), 4 if many else 6)
    beyond_chance = (untilted.mean().abs() - _NOISE * untilted.std()).clip(lower=0)
    if not beyond_chance.mean() > _LEAST_GAIN:
        return {}
    for axis, sign in product(np.eye(len(trials.names)), (1, -1)):
        trials.run(sign * axis, 1 if many else 2)
    point = best = np.zeros(len(trials.names))
    least = miss(untilted) - _LEAST_GAIN
    for _ in range(_ROUNDS):
        point = trials.most_promising(point, untilted.std().to_numpy())
        if (own := miss(trials.run(point, 2 if many else 6))) < least:
            best, least = point, own
    return trials.named(best)


def _first_part(history: History) -> History:
    """As much of a history as is grown many times over."""
    stop = history.warmup + _MOST_CHANGES
    return history if stop >= len(history) else history.head(act_boundary(history.act_starts, stop))


def _is_drawn_in_python(model: Model) -> bool:
    """Such a term makes growth far slower than the search."""
    terms = (term for formula in model.formulas.values() for term in formula.terms)
    return any(kind_of(term).sampler(Basis.DEGREE) == Sampler.PYTHON for term in terms)


class _Trials:
    """The networks grown so far, each at a point that has a size for each tilt."""

    def __init__(self, model: Model, history: History) -> None:
        self._tilter, self._history, self._real = Tilter(model, history), history, summarize(history)
        self.names = self._tilter.names
        self._seeds = (np.random.SeedSequence([_ENTROPY, number]) for number in count())
        self._points: list[Array] = []
        self._errors: list[pd.DataFrame] = []
        self._clustering: list[float] = []

    def named(self, point: Array) -> dict[str, float]:
        return {name: float(size) for name, size in zip(self.names, point, strict=True) if size}

    def run(self, point: Array, replicates: int) -> pd.DataFrame:
        model, history = self._tilter.tilted(self.named(point)), self._history
        seeds = [next(self._seeds) for _ in range(replicates)]
        grown = parallel_map(
            lambda seed: summarize(grow(model, like=history, seed=seed)), seeds, len(history)
        )
        self._points += [point] * replicates
        self._clustering += [own.get("mean_clustering", 0.0) for own in grown]
        self._errors.append(relative_errors(self._real, pd.DataFrame(grown)))
        return self._errors[-1]

    def most_promising(self, near: Array, noise: Array) -> Array:
        """The point of least expected miss, by a linear regression that weighs most the trials near one."""
        errors = pd.concat(self._errors).fillna(1.0)
        # Tilts multiply the positive statistics.
        logs = np.where(errors.columns == "assortativity", errors, np.log1p(errors.clip(lower=-0.9)))
        points = np.array(self._points)
        weights = 1 / (1 + ((points - near) ** 2).sum(axis=1))
        design = np.c_[np.ones(len(points)), points]
        solver = np.linalg.pinv(design * weights[:, None]) * weights
        slopes, spread = solver @ logs, solver @ solver.T
        drift = solver @ np.log(np.array(self._clustering) + 1e-3)  # a network may have no triangle
        drift *= np.isin(["intercept", *self.names], OF_CLOSURE)
        found = []
        size = min(MOST_TILTS, len(near))
        grid = np.c_[np.ones(len(_SIZES) ** size), np.array(list(product(_SIZES, repeat=size)))]
        price = _PRICE * (grid[:, 1:] ** 2).sum(axis=1)
        for chosen in map(np.array, combinations(range(len(near)), size)):
            rows = np.r_[0, chosen + 1]
            doubt = ((grid @ spread[np.ix_(rows, rows)]) * grid).sum(axis=1)
            expected = np.sqrt((grid @ slopes[rows]) ** 2 + doubt[:, None] * noise**2).mean(axis=1) + price
            expected += _DRIFT_PRICE * np.maximum(np.abs(grid @ drift[rows]) - _FREE_DRIFT, 0)
            point = np.zeros(len(near))
            point[chosen] = grid[expected.argmin(), 1:]
            found.append((expected.min(), point))
        return min(found, key=lambda entry: entry[0])[1]
