"""Where each held-out link's target stands among all the nodes that could have been it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.events import NEW, REVERSED, SECOND, Event
from fetaflow.errors import FetaflowError, share, whole_number
from fetaflow.fitting import fit
from fetaflow.fitting.comparison import require_unseen
from fetaflow.fitting.fits import scored_part
from fetaflow.history import History
from fetaflow.history.estimates import with_estimates
from fetaflow.likelihood import Choices
from fetaflow.models import Model, ModelSpec
from fetaflow.progress import shows_progress, tracked

from .chances import Chances, Question

_EQUAL_WITHIN = 1e-10  # as a ratio: the same probability, reached by two ways of adding up
_MEASURES = ["probability", "rank", "candidates", "last_partner_rank"]
_HITS = 10


@shows_progress("Ranking")
def rank(
    model: ModelSpec,
    history: History,
    holdout: float = 0.2,
    update_every: int = 1,
    sample: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """A row for each held-out link: `source`, `target`, `time`, `probability` and `rank`.

    The rank is the target's place among all the `candidates`, less the act's other targets, as seen from
    earlier times only. Equal probabilities share the mean of their places. `last_partner_rank` is its place
    if the source's partners go first, by their latest event, and then all others by theirs. These are
    missing for a link that chooses no node that was there before.

    Parameters
    ----------
    model : a fit, or a model. Numbers that it leaves out are fitted to the earlier links.
    history : all the links.
    holdout : the last share of the scored links, which are ranked.
    update_every : let the model see new links only after each so many.
    sample : rank only about so many links, evenly spread. Each takes a pass over the nodes.
    progress : show a bar; by default only on a terminal.

    Raises
    ------
    FetaflowError : for a fit that was made with some of the held-out links.

    >>> import fetaflow as ff
    >>> history = ff.grow("degree", nodes=500, outer={"new": 2}, seed=1)
    >>> ranks = rank("degree", history, holdout=0.1)
    >>> len(ranks), bool((1 / ranks["rank"]).mean() > 0.02)
    (99, True)
    """
    if not share("holdout", holdout):
        raise FetaflowError("holdout must be above 0: it is the share of the links to rank.")
    choices = scored_part(history, holdout)
    require_unseen("", model, choices.history, holdout)
    if not Model.parse(model).is_fitted:
        model = fit(history, model, holdout).model
    rows = np.arange(choices.history.warmup, len(choices.history))
    rows = rows[:: -(-len(rows) // whole_number("sample", len(rows) if sample is None else sample, 1))]
    found, baseline = np.full((len(rows), len(_MEASURES)), np.nan), _LastPartner(choices)
    asked = questions(with_estimates(choices, model), Model.parse(model), rows, update_every)
    for place, chances, question, answer, others in asked:
        is_candidate = chances.candidates(question)
        if is_candidate[answer]:
            probabilities = chances.probabilities(question, is_candidate)
            is_candidate[others], is_candidate[answer] = False, True
            scores = baseline.scores(question, chances.row)[: len(is_candidate)]
            found[place] = (
                probabilities[answer],
                _place(probabilities, answer, is_candidate),
                np.count_nonzero(is_candidate),
                _place(scores, answer, is_candidate),
            )
    own = choices.history
    links = {"source": own.names[own.source[rows]], "target": own.names[own.target[rows]]}
    times = {"time": np.nan if own.time is None else own.time[rows]}
    return pd.DataFrame(links | times | dict(zip(_MEASURES, found.T, strict=True)))


def rank_scores(ranks: pd.DataFrame) -> pd.DataFrame:
    """The mean reciprocal rank and the share of hits in the top ten; beside "last partner", and chance.

    Parameters
    ----------
    ranks : what `rank` gives. Only the links that have a rank count.
    """
    ranks = ranks.dropna(subset="rank")
    sizes = ranks["candidates"].to_numpy(np.int64)
    harmonic = np.cumsum(1 / np.arange(1, sizes.max(initial=0) + 1))
    rows = {
        name: ((1 / ranks[column]).mean(), (ranks[column] <= _HITS).mean())
        for name, column in (("model", "rank"), ("last partner", "last_partner_rank"))
    }
    rows["chance"] = (
        pd.Series(harmonic[sizes - 1] / sizes).mean(),
        pd.Series(_HITS / sizes).clip(upper=1).mean(),
    )
    return pd.DataFrame(rows, index=["mrr", "hits_at_10"]).T.assign(links=len(ranks))


def questions(
    choices: Choices, model: Model, rows: Array, update_every: int = 1
) -> Iterator[tuple[int, Chances, Question, int, Array]]:
    """For each row that chooses a known node: its place, the network before its time, the question that it
    answers, the answer, and the act's other answers."""
    history, update_every = choices.history, whole_number("update_every", update_every, 1)
    operations = [name for name in ("new", "inner") if name in model.operations or choices.sets[name].choices]
    chances, starts = (
        Chances(choices, model, operations),
        np.r_[np.flatnonzero(history.starts_act), len(history)],
    )
    batch = history.warmup + (rows - history.warmup) // update_every * update_every
    batch = starts[np.searchsorted(starts, batch, "right") - 1]
    known = batch if history.time is None else np.searchsorted(history.time, history.time[batch])
    acts = np.searchsorted(starts, rows, "right") - 1
    for place in tracked(range(len(rows))):
        row, first, stop = int(rows[place]), int(starts[acts[place]]), int(starts[acts[place] + 1])
        chances.move_to(int(known[place]), row)
        if (found := _asked_by(chances, row, first, stop)) and found[0].operation in operations:
            yield place, chances, *found


def _asked_by(chances: Chances, row: int, first: int, stop: int) -> tuple[Question, int, Array] | None:
    history, admitted = chances.history, chances.admitted
    if history.operation[row] == Event.REMOVAL:
        return None
    leaders, ends = history.source[first:stop], history.target[first:stop]
    if history.acts == "group":
        return _next_member(history, row, first, stop, admitted)
    if history.acts == "target":
        leaders, ends = ends, leaders
    if not history.directed and ends[row - first] >= admitted:
        leaders, ends = ends, leaders
    chooser, answer = int(leaders[row - first]), int(ends[row - first])
    if answer >= admitted:
        return None
    # Without times, a newcomer's run of links is all that tells its arrival.
    is_arriving = history.time is None and chooser == admitted - 1 and history.operation[row] in NEW
    operation = "new" if chooser >= admitted or is_arriving else "inner"
    return (
        Question(chooser, operation, history.directed and history.acts == "target"),
        answer,
        ends[ends < admitted],
    )


def _next_member(
    history: History, row: int, first: int, stop: int, admitted: int
) -> tuple[Question, int, Array] | None:
    """A team's existing members join one by one, each by its link to the first."""
    roles = history.roles[first:stop]
    ends = np.stack([history.source[first:stop], history.target[first:stop]])
    leaders, joiners = np.where(roles & REVERSED != 0, ends[::-1], ends)
    joins = (roles & SECOND != 0) & (joiners < admitted)
    members = [
        node
        for node in (leaders[row - first], *joiners[: row - first][joins[: row - first]])
        if node < admitted
    ]
    if not (joins[row - first] and members):
        return None
    return Question(int(members[0]), "inner", False, members), int(joiners[row - first]), joiners[joins]


def _place(scores: Array, answer: int, is_candidate: Array) -> float:
    own, scores = scores[answer], scores[is_candidate]
    higher = np.count_nonzero(scores > own * (1 + _EQUAL_WITHIN))
    return higher + (np.count_nonzero(scores >= own * (1 - _EQUAL_WITHIN)) - higher + 1) / 2


class _LastPartner:
    """The baseline. A score is 1 more than the row of a latest event, and more again for a partner."""

    def __init__(self, choices: Choices) -> None:
        self._links, self._row = choices.incidence, 0
        self._latest = np.zeros(choices.history.nodes)

    def scores(self, question: Question, row: int) -> Array:
        source, target, start, links = self._links
        for ends in (source, target):
            np.maximum.at(self._latest, ends[self._row : row], np.arange(self._row + 1.0, row + 1))
        self._row, scores = row, self._latest.copy()
        for chooser in question.members or [question.chooser]:
            own = links[start[chooser] : start[chooser + 1]]
            own = own[: np.searchsorted(own, row)]
            np.maximum.at(scores, source[own] + target[own] - chooser, own + (len(source) + 1.0))
        return scores
