"""A history to its choices, which every model is scored on."""

import fetaflow as ff
from fetaflow.pipeline import cache


def run(history: str) -> cache.Result:
    return cache.Result(ff.extract_choices(cache.load(history)))
