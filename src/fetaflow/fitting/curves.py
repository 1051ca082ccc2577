"""The free-form attachment curve: a weight for each range of degree."""

import numpy as np
import pandas as pd

from fetaflow.history import History
from fetaflow.likelihood.choices import Choices, extract_choices
from fetaflow.progress import shows_progress

from .exponents import attachment_keys
from .fits import fit


@shows_progress("Fitting the curve")
def attachment_curve(history: History | Choices) -> pd.DataFrame:
    """How much a node of each degree attracts, for `new` and for `inner`, with 95% intervals.

    A row is the degrees `low` to `high`. If the lowest degrees were on offer but never chosen, the first row
    has them, with weight 0 and no interval. Weights are relative to the first row that was chosen, and
    `note` is as in `Fit.parameters`. This is the fit of the formula `curve`. In a directed network it is
    that of `in_curve`, for the choice of a target. Undirected lists, such as references, give that of
    the nodes listed.

    Parameters
    ----------
    history : a history, or its choices.
    """
    choices = extract_choices(history)
    keys, curve = attachment_keys(choices.history), "in_curve" if choices.history.directed else "curve"
    found = fit(choices, dict.fromkeys(keys.told + keys.beside, curve) | dict.fromkeys(keys.apart, "random"))
    tables = []
    for key, formula in found.model.formulas.items():
        operation, (factor,) = key.split(".")[0], formula.terms[0].factors
        if key in keys.told and factor.arguments and choices.sets[operation].choices:
            lows, weights = np.array(factor.arguments[0]).T
            fitted = found.parameters[found.parameters["operation"] == key]
            given = [np.nan] * (len(lows) - len(fitted) - 1) + [1.0]
            table = {
                "operation": operation,
                "low": lows.astype(int),
                "high": np.r_[lows[1:] - 1, max(choices.population.largest_degree - 1, lows[-1])].astype(int),
                "weight": weights,
                **{bound: np.r_[given, fitted[bound]] for bound in ("lower", "upper")},
                "note": [*["never chosen"] * (len(given) - 1), "", *fitted["note"]],
            }
            tables.append(pd.DataFrame(table))
    return pd.concat(
        tables or [pd.DataFrame(columns=["operation", "low", "high", "weight", "lower", "upper", "note"])],
        ignore_index=True,
    )
