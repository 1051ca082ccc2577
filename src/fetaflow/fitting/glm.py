"""The FETA paper's GLM, without its row for every choice and node.

With a Poisson response and an identity link, the rows that were not chosen enter the likelihood only through
their column sums. So the chosen rows, and one row of those sums, give the same estimates and information.
"""

import warnings

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Poisson, links
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.tools.sm_exceptions import DomainWarning

from fetaflow.compiled.arrays import Array
from fetaflow.likelihood.choices import Choices
from fetaflow.likelihood.mixing import mixture, served
from fetaflow.likelihood.probabilities import choice_table
from fetaflow.likelihood.slots import order_shares
from fetaflow.limits import FEWER_LINKS, require_memory
from fetaflow.models import Model
from fetaflow.progress import shows_progress

from .ascent import Step, ascend

_NO_ESTIMATE = "no finite estimate"
_TOLERANCE, _MOST_STEPS, _HALVINGS = 1e-8, 100, 40
_BYTES_A_ROW, _BYTES_A_CELL = 120, 48  # mostly statsmodels' copies


@shows_progress("Fitting the GLM")
def glm_table(choices: Choices, model: Model, asked: Model) -> pd.DataFrame:
    """A GLM for each formula. A link between existing nodes enters in both orders, by their shares."""
    rows = []
    for operation, sets in choices.sets.items():
        if not sets.choices:
            continue
        parts = model.parts(operation)
        widest = max(len(part.formula.terms) for part in parts)
        needed = sets.size.size * (_BYTES_A_ROW + _BYTES_A_CELL * widest)
        require_memory(needed, f"The GLM of {len(sets.rows):,} {operation} links", FEWER_LINKS)
        table = choice_table(choices, operation, (term for part in parts for term in part.formula.terms))
        masks = [served(part, choices, operation) for part in parts]
        shares = order_shares(mixture(parts, masks, table, sets.blank()))
        for part, named, mask in zip(parts, asked.parts(operation), masks, strict=True):
            used = mask & (shares > 0)
            chosen = np.stack([table[term][used] for term in part.formula.terms], axis=1)
            if not len(chosen):
                continue
            fitted = _regress(chosen, shares[used])
            rows += [
                (part.key, str(term), *row) for term, row in zip(named.formula.terms, fitted, strict=True)
            ]
    return pd.DataFrame(rows, columns=["operation", "term", "estimate", "std_error", "p_value", "note"])


def _regress(chosen: Array, shares: Array) -> list[tuple[float, float, float, str]]:
    notes = _unusable_columns(chosen)
    rows = [(np.nan, np.nan, np.nan, note or _NO_ESTIMATE) for note in notes]
    kept = [column for column, note in enumerate(notes) if not note]
    chosen = chosen[:, kept]
    # Each term's probabilities sum to 1 over each choice set.
    others = shares.sum() - shares @ chosen
    start = _peak(chosen, shares) if kept else None
    if start is None or others @ start <= 0:
        return rows
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DomainWarning)
        response, family = np.r_[np.ones(len(chosen)), 0], Poisson(links.Identity())
        model = GLM(
            response, np.vstack([chosen, others]), family, var_weights=np.r_[shares, 1], hasconst=False
        )
        # Newton's method reports the observed information, which is what the short table preserves.
        result = model.fit(start_params=start, method="newton", max_start_irls=0, disp=False)
    for column, *values in zip(kept, result.params, result.bse, result.pvalues, strict=True):
        rows[column] = (values[0], values[1], values[2], "")
    return rows


def _unusable_columns(chosen: Array) -> list[str]:
    """For each column, why it can't be in the regression, if so."""
    relative = chosen / chosen.sum(axis=1, keepdims=True)
    gram = relative.T @ relative
    notes: list[str] = []
    for column, square in enumerate(np.diag(gram)):
        earlier = [place for place, note in enumerate(notes) if not note]
        explained = gram[column, earlier] @ np.linalg.solve(
            gram[np.ix_(earlier, earlier)], gram[earlier, column]
        )
        repeats = square - explained < 1e-9 * square
        notes.append("never chosen" if square == 0 else "repeats earlier terms" if repeats else "")
    return notes


def _peak(chosen: Array, shares: Array) -> Array | None:
    """A start for statsmodels, whose full steps would run into negative means. None if there is no peak."""

    def value(weights: Array) -> float:
        mean = chosen @ weights
        return shares @ np.log(mean) - shares.sum() * weights.sum() if (mean > 0).all() else -np.inf

    def gradient_at(weights: Array) -> Array:
        return (shares / (chosen @ weights)) @ chosen - shares.sum()

    def step_from(weights: Array) -> Step[Array]:
        relative, gradient = chosen / (chosen @ weights)[:, None], gradient_at(weights)
        step = np.linalg.pinv((relative.T * shares) @ relative, hermitian=True) @ gradient
        return Step(lambda share: weights + share * step, gradient @ step)

    even = np.full(chosen.shape[1], 1 / chosen.shape[1])
    peak = ascend(even, step_from, _TOLERANCE, _MOST_STEPS, value, _HALVINGS)
    is_level = peak.converged and np.abs(gradient_at(peak.point)).max() < 1e-3 * shares.sum()
    return peak.point if is_level and np.isfinite(value(peak.point)) else None
