"""The attachment exponent: the power of degree that fits best, where nothing else is allowed for."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fetaflow.compiled.events import BOTH_ORDERS, is_operation
from fetaflow.history import History
from fetaflow.likelihood.choices import Choices
from fetaflow.likelihood.mixing import served
from fetaflow.likelihood.replays import weights_and_totals
from fetaflow.models import Model

from .fits import fit_split

COLUMNS = ["operation", "of", "exponent", "lower", "upper", "note"]
_SAMPLE = 200_000  # changes of each operation


class Attachment(NamedTuple):
    """A history's choices, by their keys in a model."""

    told: list[str]  # those of the node that is linked to
    beside: list[str]  # those of the node that acts, where the likelihood sums over which end that was
    apart: list[str]  # those that have no bearing on the first


def attachment_keys(history: History) -> Attachment:
    """Who acts is another question than who is picked. One number for both would be true of neither."""
    if history.directed:
        target, source = ("first", "second") if history.acts == "target" else ("second", "first")
        return Attachment(["new", f"inner.{target}"], [], ["new.in", f"inner.{source}"])
    events, roles = history.operation[history.warmup :], history.roles[history.warmup :]
    either_way = roles[is_operation(events, roles, "inner")] & BOTH_ORDERS != 0
    # A lone link doesn't tell which end acted. Where most are lone, a fit could swap the two.
    if history.acts in ("source", "target") and 2 * either_way.sum() < len(either_way):
        return Attachment(["new", "inner.second"], ["inner.first"], [])
    return Attachment(["new", "inner"], [], [])


def attachment_exponents(history: History) -> pd.DataFrame:
    """For newcomers' links and for the others, the power of degree, with its robust 95% interval.

    If directed, it is that of in-degree in the choice of a target. Where a node without such a link was
    chosen, it is the power of that plus 1, as the column `of` says.
    """
    choices, keys = Choices(history, _SAMPLE), attachment_keys(history)
    degree = "in_degree" if history.directed else "degree"
    fitted, rest = keys.told + keys.beside, dict.fromkeys(keys.apart, "random")
    plain = Model.parse(dict.fromkeys(fitted, degree) | rest)
    plus = {key: _chooses_degree_zero(choices, plain, key) for key in fitted}
    asked = {key: f"{degree}{'_plus(1)' * bool(plus[key])}**..." for key in fitted if plus[key] is not None}
    found = fit_split(choices, None, Model.parse(dict.fromkeys(fitted, "random") | rest | asked)).parameters
    rows = [
        (
            row.operation,
            degree.replace("_", "-") + " + 1" * bool(plus[row.operation]),
            row.estimate,
            row.lower,
            row.upper,
            row.note,
        )
        for row in found.itertuples()
        if row.operation in keys.told
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _chooses_degree_zero(choices: Choices, plain: Model, key: str) -> bool | None:
    """None if the key has no choice at all."""
    operation = key.partition(".")[0]
    (part,) = (part for part in plain.parts(operation) if part.key == key)
    slots = np.broadcast_to(served(part, choices, operation), choices.sets[operation].size.shape)
    if not slots.any():
        return None
    return bool((weights_and_totals(choices, operation, part.formula.terms[0])[0][slots] == 0).any())
