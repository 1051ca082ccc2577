"""Differences between models, with intervals that allow for choices being correlated, in time and by node."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
lazy from scipy.special import stdtrit

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.link_keys import link_keys
from fetaflow.errors import FetaflowError, one_of
from fetaflow.history import History
from fetaflow.history.estimates import with_estimates
from fetaflow.likelihood.choices import Choices
from fetaflow.likelihood.mixing import log_probabilities, model_mixture
from fetaflow.likelihood.slots import order_shares
from fetaflow.models import Model, ModelSpec
from fetaflow.models.model import OPERATIONS
from fetaflow.progress import shows_progress
from fetaflow.simulation.probing import probed

from .clusters import BLOCKS, NodeClusters, block_error, by_end, by_slot
from .estimates import Z_95
from .fits import Fit, scored_part


class Comparison:
    """Several models of the same choices. Each comes with its own `Choices`, whose attributes may differ."""

    def __init__(
        self,
        models: Mapping[str, tuple[Choices, Model]],
        operations: Iterable[str] = OPERATIONS,
        assumed: str | None = None,
    ) -> None:
        """`assumed` names the model that says what each node is expected to add; by default the best."""
        choices = next(iter(models.values()))[0]
        self._operations = [name for name in operations if choices.sets[name].choices]
        self._count = sum(choices.sets[name].choices for name in self._operations)
        self._nodes = choices.history.nodes
        order = np.argsort(
            np.concatenate([choices.sets[name].rows for name in self._operations]), kind="stable"
        )
        self.logs: dict[str, Array] = {}  # each change's, in the history's order
        self._real: dict[str, list[Array]] = {}  # each slot's, by operation
        for name, (own, model) in models.items():
            mixtures = self._mixtures(own, model)
            logs = [
                log_probabilities(own, operation, model.parts(operation), mixed)
                for operation, mixed in mixtures.items()
            ]
            self.logs[name], self._real[name] = np.concatenate(logs)[order], _slot_logs(mixtures)
            if len(self.logs) == 1 or self.logs[name].sum() > self.logs[self.best].sum():
                self.best: str = name
            if name == (assumed or self.best):
                self._shares = [
                    order_shares(mixed) * own.sets[operation].present for operation, mixed in mixtures.items()
                ]
        (probes,) = probed(*models[assumed or self.best], 1, self._operations)
        self._chosen = [(choices.chosen(name), probes.chosen(name)) for name in self._operations]
        self._probed = {
            name: _slot_logs(self._mixtures(own.with_chosen(probes.changes.instead), model))
            for name, (own, model) in models.items()
        }

    def _mixtures(self, choices: Choices, model: Model) -> dict[str, Array]:
        model.require_fitted(*self._operations)
        return {name: model_mixture(choices, name, model.parts(name)) for name in self._operations}

    def ratio(self, model: str, against: str) -> tuple[float, float, float]:
        """How many times as likely one model makes each choice, and the 95% interval of that."""
        return _as_ratio(*self.difference(model, against), self._count)

    def difference(self, model: str, against: str) -> tuple[float, float]:
        """How much higher one model's log-likelihood is, and half the width of the 95% interval of that."""
        with np.errstate(invalid="ignore"):
            differences = self.logs[model] - self.logs[against]
            total = float(differences.sum())
            return total, _reach(differences, self._excess(model, against, total / self._count))

    def _excess(self, model: str, against: str, mean: float) -> float:
        clusters = NodeClusters(1, self._nodes)
        for place, (shares, (chosen, probes)) in enumerate(zip(self._shares, self._chosen, strict=True)):
            real, drawn = (
                shares * np.nan_to_num(logs[model][place] - logs[against][place] - mean, posinf=0, neginf=0)
                for logs in (self._real, self._probed)
            )
            clusters.add(by_end(chosen, [real]), 1.0)
            clusters.add(by_slot(probes, [drawn]), -1.0)
        return float(clusters.excess()[0, 0])


def _slot_logs(mixtures: Mapping[str, Array]) -> list[Array]:
    with np.errstate(divide="ignore"):
        return [np.log(mixed).astype(np.float32) for mixed in mixtures.values()]


def ratio_with_interval(differences: Array, choices: int) -> tuple[float, float, float]:
    """From each change's difference in log-probability. It is clustered by time only."""
    with np.errstate(invalid="ignore"):
        return _as_ratio(differences.sum(), _reach(differences), choices)


def _reach(differences: Array, excess: float = 0.0) -> float:
    """Of their sum's 95% interval. `excess` is what clustering by node adds to its variance."""
    with np.errstate(invalid="ignore", over="ignore"):
        by_time = stdtrit(max(min(BLOCKS, len(differences)) - 1, 1), 0.975) * block_error(differences)
        by_node = Z_95 * np.sqrt(max(len(differences) * differences.var() + excess, 0))
    return float(np.maximum(by_time, by_node))


def _as_ratio(total: float, reach: float, choices: int) -> tuple[float, float, float]:
    with np.errstate(invalid="ignore", over="ignore"):
        ratio, lower, upper = np.exp((total + np.array([0, -reach, reach])) / choices)
    return ratio, lower, upper


@shows_progress("Comparing")
def compare(
    history: History | Choices,
    models: Mapping[str, Fit | ModelSpec],
    against: str | None = None,
    holdout: float | None = None,
) -> pd.DataFrame:
    """Each model's likelihood for each choice, as a ratio to one of them, with a 95% interval.

    The interval is clustered by node, and by 20 stretches of time. So neither a few odd nodes nor a burst of
    like choices passes for much evidence.

    Parameters
    ----------
    history : a history, or its choices.
    models : by name, each with all its numbers.
    against : the name of the one to compare with; by default the first.
    holdout : score only this last share of the links.

    Raises
    ------
    FetaflowError : for a fit that was made with some of the held-out links.
    """
    choices = scored_part(history, holdout)
    against = one_of("model", next(iter(models), None) if against is None else against, tuple(models))
    for name, model in models.items():
        require_unseen(f" {name!r}", model, choices.history, holdout)
    fitted = {name: model.model if isinstance(model, Fit) else model for name, model in models.items()}
    comparison = Comparison(
        {name: (with_estimates(choices, model), Model.parse(model)) for name, model in fitted.items()}
    )
    rows = [(name, against, *comparison.ratio(name, against)) for name in models if name != against]
    return pd.DataFrame(rows, columns=["model", "against", "ratio", "lower", "upper"])


def require_unseen(label: str, model: object, later: History, holdout: float | None) -> None:
    if holdout and isinstance(model, Fit) and _has_seen(model, later):
        raise FetaflowError(
            f"The fit{label} has seen links that holdout={holdout} holds out, which would flatter it. "
            f"Fit it again with holdout={holdout} or more."
        )


def _has_seen(found: Fit, later: History) -> bool:
    """Whether it learnt from links after this warm-up. They go by name: ties may be in another order."""
    if type(found) is Fit and found.asked.is_fitted:
        return False
    training = found.training.history
    codes = pd.factorize(later.names.append(training.names))[0].astype(np.int32)
    theirs, own = (
        pd.Index(link_keys(names[history.source], names[history.target], later.directed))
        for history, names in ((training, codes[later.nodes :]), (later, codes))
    )
    # Another network that numbers its nodes shares a few links by chance.
    if theirs[training.warmup :].isin(own).mean() <= 0.5:
        return False
    earlier, held_out = own[: later.warmup], own[later.warmup :]
    return bool(theirs.isin(held_out).sum() > earlier.isin(held_out).sum())
