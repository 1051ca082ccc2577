"""How likely a model makes the observed choices."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.engine.threads import parallel_map
from fetaflow.history import History
from fetaflow.models import Model, ModelSpec
from fetaflow.models.components import DEGREES
from fetaflow.models.formula import RANDOM

from .choices import Choices, extract_choices
from .mixing import model_mixture
from .slots import change_probabilities


def evaluate(history: History | Choices, model: ModelSpec) -> pd.DataFrame:
    """Score a model on the choices after the warm-up, exactly.

    Returns a row for each operation and one `overall`. `c0` is the likelihood ratio per choice against
    `random`. `impossible` counts the choices that the model can't make; any such gives an infinite deviance.

    Raises
    ------
    FetaflowError : for a bad formula, one with numbers left out, or a history with nothing to score.

    Example 1 of the FETA paper (Clegg et al.), where preferential attachment has likelihood 1/4:

    >>> import fetaflow as ff
    >>> events = pd.DataFrame({"source": [1, 2, 4, 5], "target": [2, 3, 2, 2], "time": [0, 0, 1, 2]})
    >>> deviance = evaluate(ff.prepare(events), "degree").loc["overall", "deviance"]
    >>> print(round(np.exp(-deviance / 2), 12))
    0.25
    """
    return score(extract_choices(history), Model.parse(model), fitted={})


def log_probabilities(choices: Choices, model: Model, operation: str) -> Array:
    """The log-probability of each of an operation's scored changes."""
    sets = choices.sets[operation]
    if not sets.choices:
        return np.zeros(0)
    model.require_fitted(operation)
    found = change_probabilities(model_mixture(choices, operation, model.parts(operation)))
    with np.errstate(divide="ignore"):
        return np.log(found, out=found)


def logs_by_operation(choices: Choices, model: Model) -> dict[str, Array]:
    """Operations are scored side by side where each takes about one pass. Otherwise their passes are."""
    scored = [name for name, sets in choices.sets.items() if sets.choices]
    terms = {
        name: {term for part in model.parts(name) for term in part.formula.terms} - {RANDOM}
        for name in scored
    }
    for name, own in terms.items():
        choices.prepare_for(name, [term for term in own if not term.goes_by(*DEGREES)])
    are_quick = all(len(own) < 2 or all(term.goes_by(*DEGREES) for term in own) for own in terms.values())
    logs = parallel_map(partial(log_probabilities, choices, model), scored, len(choices.history) * are_quick)
    return dict.fromkeys(choices.sets, np.zeros(0)) | dict(zip(scored, logs, strict=True))


def score(choices: Choices, model: Model, fitted: Mapping[str, int]) -> pd.DataFrame:
    """`fitted` counts the numbers that were fitted for each operation."""
    choices.require_some()
    shown = {name: sets for name, sets in choices.sets.items() if name != "remove" or sets.choices}
    rows, by_operation = [], logs_by_operation(choices, model)
    for operation, sets in shown.items():
        logs, null = by_operation[operation], sets.null_log_likelihood
        impossible = np.isinf(logs).sum() * sets.choices / max(len(logs), 1)
        rows.append((sets.choices, logs.sum(), null, fitted.get(operation, 0), impossible))
    count, likelihood, null, numbers, impossible = np.array([*rows, np.sum(rows, axis=0)]).T
    with np.errstate(invalid="ignore"):
        columns = {
            "choices": count.astype(np.int64),
            "deviance": 0 - 2 * likelihood,
            "null_deviance": 2 * (null - likelihood),
            "c0": np.exp((likelihood - null) / count),
            "aic": 2 * (numbers - likelihood),
            "impossible": impossible.astype(np.int64),
        }
    return pd.DataFrame(columns, index=pd.Index([*shown, "overall"], name="operation"))
