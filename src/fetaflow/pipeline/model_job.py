"""What the jobs that score, fit or search for a model share: its scores, calibration and tie orders."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

import fetaflow as ff
from fetaflow.fitting.fits import fit_split, scored_part
from fetaflow.history.holdout import holdout_start
from fetaflow.likelihood import Choices
from fetaflow.models import Model
from fetaflow.pipeline import cache
from fetaflow.pipeline.side_tables import prepared
from fetaflow.pipeline.splitting import Holdout, Split, usable_split

_WITHOUT_CHOICES: dict[str, Any] = {"training": None, "held_out": None}


@dataclass(frozen=True)
class Fitted:
    """A model with all its numbers, and any values for the nodes that were estimated with it."""

    model: Model
    attributes: Mapping[str, Any] = field(default_factory=dict)
    fit: ff.Fit | None = None  # without its choices, which follow from the history
    lifelike: Model | None = None  # what grows in the model's place, if anything

    def on(self, history: ff.History) -> ff.History:
        return replace(history, attributes={**history.attributes, **self.attributes})

    def whole_fit(self, split: Split) -> ff.Fit:
        assert self.fit is not None
        if self.attributes:
            training, held_out = (own and Choices(self.on(own.history)) for own in split[:2])
            split = split._replace(training=training or split.training, held_out=held_out)
        return replace(self.fit, training=split.training, held_out=split.held_out)


class ModelJob:
    """One model's job. The tables that grow with the history are left out above `large` changes."""

    def __init__(
        self,
        events: str,
        history: str,
        holdout: Holdout,
        rules: dict,
        side_tables: dict,
        tie_orders: int,
        large: int,
        search: dict | None = None,
    ) -> None:
        self.events, self.rules, self.side_tables, self.tie_orders = events, rules, side_tables, tie_orders
        self.search = search or {}  # its options
        self.history: ff.History = cache.load(history)
        self.training, self.held_out, self.holdout = usable_split(self.history, holdout)
        self.is_large = len(self.history) > large

    def result(
        self, fit: ff.Fit, reordered: Any, attributes: Mapping[str, Any] = {}, **tables: pd.DataFrame
    ) -> cache.Result:
        """`reordered` is the model to fit or score under other orders of the ties, or None."""
        fitted = Fitted(fit.model, attributes, replace(fit, **_WITHOUT_CHOICES))
        scores = fit.scores.reset_index()
        scores.insert(1, "formula", scores.operation.map(fit.model.describe() | {"overall": str(fit.model)}))
        tables |= {"scores": scores, "parameters": fit.parameters}
        if self.held_out:
            held_out = (
                ff.evaluate(self.held_out, fit.model) if fit.holdout_scores is None else fit.holdout_scores
            )
            tables["holdout_scores"] = held_out.reset_index()
        if not self.is_large and str(fit.model) != "random":  # whose c0 is 1 in any order
            tables["calibration"] = ff.calibration(
                fitted.on(self.history), fit.model, self.holdout, self.rules["seed"]
            )
            if reordered and self.tie_orders and self.history.tied_share:
                tables["tie_orders"] = self._tie_orders(reordered)
        return cache.Result(fitted, tables)

    def _tie_orders(self, spec: Any) -> pd.DataFrame:
        events, rows = cache.load(self.events), []
        for seed in range(self.rules["seed"] + 1, self.rules["seed"] + self.tie_orders + 1):
            rules: dict[str, Any] = self.rules | {"ties": "shuffle", "seed": seed}
            history = prepared(events, self.side_tables, rules)
            training = scored_part(history.head(holdout_start(history, self.holdout)), None)
            fit = fit_split(training, None, Model.parse(spec), robust=False)
            rows += [(seed, operation, "", "c0", c0) for operation, c0 in fit.scores.c0.items()]
            rows += [
                (seed, p.operation, p.term, p.parameter, p.estimate) for p in fit.parameters.itertuples()
            ]
        return pd.DataFrame(rows, columns=["tie_seed", "operation", "term", "parameter", "value"])
