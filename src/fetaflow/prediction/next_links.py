"""Whom a node will link to next."""

from collections.abc import Hashable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from fetaflow.compiled.events import NOBODY
from fetaflow.errors import FetaflowError, whole_number
from fetaflow.history import History
from fetaflow.history.estimates import estimates_of, with_estimates
from fetaflow.history.history import require_history
from fetaflow.history.lookup import node_number
from fetaflow.likelihood import extract_choices
from fetaflow.models import Model, ModelSpec
from fetaflow.progress import shows_progress

from .chances import Chances, Question

# By history: the network at its end, for the latest model that was asked about it.
_LOADED: WeakKeyDictionary[History, tuple[object, Chances]] = WeakKeyDictionary()


@shows_progress("Predicting")
def predict(
    model: ModelSpec,
    history: History,
    source: Any = None,
    top: int = 10,
    *,
    target: Any = None,
    members: Sequence[Hashable] | None = None,
) -> pd.DataFrame:
    """A node's likeliest next partners, at the end of a history: `target`, `probability` and `reason`.

    The probability is that the node's next link goes to that partner, given that it goes to a node that is
    there already. `reason` names the mechanism that adds most to it. The first call on a history replays it.

    Parameters
    ----------
    model : a fit, or a model with all its numbers.
    history : the links so far.
    source : the node's name. Without any node, the partners are a newcomer's.
    top : how many to list.
    target : in place of `source`, where targets act: the column `source` then says who will link to it.
    members : in place of `source`, in a history of groups: those so far. It predicts the next.

    >>> import fetaflow as ff
    >>> events = pd.DataFrame({"source": list("abcde"), "target": list("bcdbc"), "time": range(5)})
    >>> predict("degree", ff.prepare(events), source="a", top=2)
      target  probability  reason
    0      c     0.500000  degree
    1      d     0.333333  degree
    """
    top, parsed = whole_number("top", top, 1), Model.parse(model)
    question = _question(require_history("history", history), source, target, members)
    key = str(parsed), estimates_of(model), question.operation
    if history not in _LOADED or _LOADED[history][0] != key:
        chances = Chances(with_estimates(extract_choices(history), model), parsed, [question.operation])
        chances.move_to(len(history), len(history) - 1)
        _LOADED[history] = key, chances
    chances = _LOADED[history][1]
    probabilities = chances.probabilities(question, chances.candidates(question))
    nodes = _largest(probabilities, top)
    return pd.DataFrame(
        {
            "source" if question.mirrored else "target": history.names[nodes],
            "probability": probabilities[nodes],
            "reason": pd.array(chances.reasons(question, nodes), "str"),
        }
    )


@shows_progress("Predicting")
def predict_each(model: ModelSpec, history: History, nodes: Sequence[Any], top: int = 10) -> pd.DataFrame:
    """A `node`'s next `partner`s, for several. Each is asked as it acts here; a list is a group so far."""
    role = "target" if history.acts == "target" and history.directed else "source"
    tables = []
    for node in nodes:
        is_group = isinstance(node, list)
        table = predict(model, history, top=top, **{"members" if is_group else role: node})
        table = table.set_axis(["partner", *table.columns[1:]], axis=1)
        table.insert(0, "node", "; ".join(map(str, node)) if is_group else str(node))
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the largest that are over 0, in order. A sample's largest rule out most at once."""
    sample = np.sort(values[:: max(len(values) // 10_000, 1)])
    places = np.flatnonzero(values > (least := sample[-count] if len(sample) >= count else 0.0))
    if len(places) < count and least:
        places = np.r_[places, np.flatnonzero(values == least)[:count]]
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _question(history: History, source: Any, target: Any, members: Sequence[Hashable] | None) -> Question:
    if sum(own is not None for own in (source, target, members)) > 1:
        raise FetaflowError("Give one of source, target and members.")
    if members is not None and (history.acts != "group" or isinstance(members, str) or not len(members)):
        raise FetaflowError("members is a list of names, for a history of groups. Give source= otherwise.")
    names = [own for own in (source, target) if own is not None] if members is None else members
    mirrored = target is not None and history.directed
    if not (nodes := list(dict.fromkeys(node_number(history, name, mirrored) for name in names))):
        return Question(NOBODY, "new")
    if history.acts == "target" and history.directed and not mirrored:
        raise FetaflowError("In this history targets choose their sources. Give target= in place of source=.")
    if mirrored and history.acts != "target":
        raise FetaflowError("In this history sources choose their targets. Give source= in place of target=.")
    return Question(nodes[0], "inner", mirrored, nodes if history.acts == "group" else ())
