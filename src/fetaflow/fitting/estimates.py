"""A peak of the likelihood as a table: estimates, standard errors, and what to beware of."""

from decimal import Decimal
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.models import Model

from .objective import Likelihood
from .optimiser import free_directions
from .sandwich import robust_variances

COLUMNS = [
    "operation",
    "term",
    "parameter",
    "estimate",
    "std_error",
    "lower",
    "upper",
    "model_std_error",
    "note",
]
ODDS = ["odds_ratio", "odds_lower", "odds_upper"]  # for a coefficient inside `exp`, by a unit of its effect
DIGITS = 6
Z_95 = 1.959963984540054


def rounded(likelihood: Likelihood, point: Array) -> Array:
    """The point with weights of few digits that still sum to 1, so that the model is just what it prints."""
    weights, shapes = np.split(point.copy(), [len(likelihood.terms)])
    for part in range(len(likelihood.parts)):
        own = np.flatnonzero(likelihood.part_of == part)
        if len(fitted := own[likelihood.open_weights[own]]):
            weights[fitted] = [round(w, DIGITS) if w > 1e-3 else float(f"{w:.3g}") for w in weights[fitted]]
            largest = fitted[weights[fitted].argmax()]
            weights[largest] = 1 - sum(Decimal(str(weights[place])) for place in own if place != largest)
    return np.r_[weights, shapes]


def estimates(likelihood: Likelihood, point: Array, model: Model, robust: bool) -> list[tuple[Any, ...]]:
    """A row for each fitted number. `model` has the point's numbers."""
    low, high = likelihood.bounds()
    model_errors, covariance, notes = _errors_and_notes(likelihood, point)
    # Never below the model's own: with few clusters, a sandwich is often too small by chance.
    variances = robust_variances(likelihood, point, model, covariance) if robust else 0.0
    errors = np.maximum(model_errors, np.sqrt(np.maximum(variances, 0)))
    lower, upper = (np.clip(point + sign * Z_95 * errors, low, high) for sign in (-1, 1))
    rows = []
    for place in np.argsort(likelihood.owner, kind="stable"):
        term = likelihood.owner[place]
        values, name = (
            [point[place], errors[place], lower[place], upper[place], model_errors[place]],
            "weight",
        )
        odds = np.full(len(ODDS), np.nan)
        if place != term:
            shape = likelihood.shapes[place - len(likelihood.terms)]
            values, name = list(map(shape.from_fit_scale, values)), shape.parameter.name
            values[0] = float(f"{values[0]:.{DIGITS}g}")
            scale = values[0] if shape.parameter.logarithmic else 1
            values[1], values[-1] = scale * errors[place], scale * model_errors[place]
            if shape.is_coefficient and name != "intercept":
                with np.errstate(over="ignore"):
                    odds = np.exp([values[0], lower[place], upper[place]])
        elif not likelihood.open_weights[term]:
            continue
        key = likelihood.parts[likelihood.part_of[term]].key
        rows.append((key, str(likelihood.named[term]), name, *values, *odds, notes[place]))
    return rows


def as_table(rows: list[tuple[Any, ...]]) -> pd.DataFrame:
    """With the odds ratios only if there are any."""
    table = pd.DataFrame(rows, columns=[*COLUMNS[:-1], *ODDS, "note"])
    return table if table[ODDS[0]].notna().any() else table[COLUMNS]


def _errors_and_notes(likelihood: Likelihood, point: Array) -> tuple[Array, Array, list[str]]:
    """Numbers on the boundary are held there: the usual theory does not cover them."""
    shapes = np.arange(len(likelihood.terms), len(point))
    found = likelihood.derivatives_near(point)
    low, high = likelihood.bounds()
    unused = point[likelihood.owner] == 0
    at_edge = (point <= low + 1e-12) | (point >= high - 1e-12)
    basis, places = free_directions(likelihood, point, shapes)
    basis = basis[:, ~(unused | at_edge)[places]]
    errors, covariance = errors_and_covariance(basis, found.information)

    def note(place: int) -> str:
        if unused[place] and place in shapes:
            return "its term has no weight"
        if at_edge[place] or np.isnan(errors[place]):
            return "on the boundary"
        return "not determined by the data" if np.isinf(errors[place]) else ""

    notes = list(map(note, range(len(point))))
    for term, others in _look_alikes(likelihood, found.outer).items():
        notes[term] = "; ".join(filter(None, [notes[term], f"not separable from {', '.join(others)}"]))
    return errors, covariance, notes


def errors_and_covariance(basis: Array, information: Array) -> tuple[Array, Array]:
    """An error is missing for a number that can't move, and infinite for one on a flat direction."""
    reduced = basis.T @ information @ basis
    scale = np.sqrt(np.abs(np.diag(reduced)).clip(min=1e-6))
    values, vectors = np.linalg.eigh(reduced / np.outer(scale, scale))
    flat = values < 1e-7
    loadings = (basis / scale) @ vectors
    covariance = loadings[:, ~flat] / values[~flat] @ loadings[:, ~flat].T
    errors = np.sqrt(np.diag(covariance))
    errors[(loadings[:, flat] ** 2).sum(axis=1) > 1e-6 * (loadings**2).sum(axis=1)] = np.inf
    return np.where(basis.any(axis=1), errors, np.nan), covariance


def _look_alikes(likelihood: Likelihood, outer: Array) -> dict[int, list[str]]:
    """Two terms look alike where moving weight between them does little that their shapes can't undo."""
    found: dict[int, list[str]] = {}
    for one, other in combinations(np.flatnonzero(likelihood.open_weights).tolist(), 2):
        if likelihood.part_of[one] != likelihood.part_of[other]:
            continue
        shapes = [p for p in range(len(likelihood.terms), len(outer)) if likelihood.owner[p] in (one, other)]
        apart = outer[one, one] + outer[other, other] - 2 * outer[one, other]
        shared = outer[one, shapes] - outer[other, shapes]
        left = apart - shared @ np.linalg.pinv(outer[np.ix_(shapes, shapes)]) @ shared
        # Under 4, a weight's standard error would be over a half.
        if left < max(0.02 * apart, 4.0):
            found.setdefault(one, []).append(str(likelihood.named[other]))
            found.setdefault(other, []).append(str(likelihood.named[one]))
    return found
