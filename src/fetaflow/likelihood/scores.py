"""How likely a model makes the observed choices."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.threads import parallel_map
from fetaflow.history import History
from fetaflow.history.estimates import with_estimates
from fetaflow.models import Model, ModelSpec
from fetaflow.models.model import OPERATIONS
from fetaflow.progress import shows_progress

from .choices import Choices, extract_choices
from .mixing import log_probabilities, model_mixture, table_for


@shows_progress("Scoring")
def evaluate(history: History | Choices, model: ModelSpec) -> pd.DataFrame:
    """Score a model on the choices after the warm-up, exactly.

    Returns a row for each operation and one `overall`. `c0` is the likelihood ratio per choice against
    `random`. `impossible` counts the choices that the model can't make; any such gives an infinite deviance.

    Parameters
    ----------
    history : a history, or its choices.
    model : a model with all its numbers: a formula, a mapping of operations to formulas, or a fit.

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
    return score(with_estimates(extract_choices(history), model), Model.parse(model), fitted={})


def logs_by_operation(
    choices: Choices, model: Model, operations: Iterable[str] = OPERATIONS
) -> dict[str, Array]:
    """The log-probability of each scored change."""
    logs = dict.fromkeys(operations, np.zeros(0))
    scored = [name for name in logs if choices.sets[name].choices]
    model.require_fitted(*scored)
    tables = {name: table_for(choices, name, model.parts(name)) for name in scored}

    def logs_of(name: str) -> Array:
        parts = model.parts(name)
        return log_probabilities(choices, name, parts, model_mixture(choices, name, parts, tables[name]))

    # Threads take an operation each, unless an operation has passes enough to share out.
    side_by_side = all(
        len(table.replays) < 2 and all(replay.is_compiled for replay in table.replays)
        for table in tables.values()
    )
    return logs | dict(
        zip(scored, parallel_map(logs_of, scored, len(choices.history) * side_by_side), strict=True)
    )


def score(choices: Choices, model: Model, fitted: Mapping[str, int]) -> pd.DataFrame:
    """`fitted` counts the numbers that were fitted for each operation."""
    choices.require_some()
    shown = {name: sets for name, sets in choices.sets.items() if name != "remove" or sets.choices}
    rows, by_operation = [], logs_by_operation(choices, model)
    for operation, sets in shown.items():
        logs, null = by_operation[operation], sets.null_log_likelihood
        impossible = sets.count(np.isinf(logs))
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
