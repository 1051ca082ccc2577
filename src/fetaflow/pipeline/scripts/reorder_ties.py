"""Fit a model again under other orders of the ties, to show how much the made-up order matters."""

from typing import Any

import pandas as pd

import fetaflow as ff
from fetaflow.pipeline import cache


def run(events: str, history: str, spec: Any, rules: dict, seeds: list[int]) -> cache.Result:
    if not cache.load(history, "tables")["datasets"].tied_share.item():
        return cache.Result()
    table = cache.load(events)
    rows = []
    for seed in seeds:
        fit = ff.fit(ff.prepare(table, **rules | {"ties": "shuffle", "seed": seed}), spec)
        rows += [(seed, operation, "", "c0", c0) for operation, c0 in fit.scores.c0.items()]
        rows += [(seed, p.operation, p.term, p.parameter, p.estimate) for p in fit.parameters.itertuples()]
    columns = ["tie_seed", "operation", "term", "parameter", "value"]
    return cache.Result(tables={"tie_orders": pd.DataFrame(rows, columns=columns)})
