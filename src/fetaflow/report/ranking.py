"""Which model is best: on the held-out links if there are any, or else by AIC."""

import pandas as pd

from fetaflow.report.looks import DEGREE, RANDOM
from fetaflow.report.study import Study
from fetaflow.report.wording import number, percent

NEGLIGIBLE_GAIN = 1.01  # per choice
CLOSE_AIC = 2.0
AIC_DECIMALS = 3  # a smaller difference is rounding in the sums


def held_out(study: Study, operation: str = "overall") -> bool:
    """Whether the operation has choices among held-out links."""
    scores = study["holdout_scores"]
    return len(scores) > 0 and bool((scores.loc[scores["operation"] == operation, "choices"] > 0).any())


def ranking(study: Study, operation: str = "overall", training: bool = False) -> pd.DataFrame:
    """An operation's scores by model, best first. Baselines win ties.

    `behind` is the held-out deviance, or else the AIC, over the best. `training` passes over held-out links.
    """
    held = held_out(study, operation) and not training
    scores, measure = (study["holdout_scores"], "deviance") if held else (study["scores"], "aic")
    rows = scores[scores["operation"] == operation].set_index("model")
    behind = (rows[measure] - rows[measure].min()).round(AIC_DECIMALS)
    ranked = rows.assign(behind=behind, rival=rows.index != RANDOM, other=rows.index != DEGREE)
    return ranked.sort_values(["behind", "impossible", "rival", "other"], kind="stable")


def criterion(study: Study, operation: str = "overall") -> str:
    return "on held-out links" if held_out(study, operation) else "by AIC"


def interval(study: Study, model: str, against: str) -> tuple[float, float] | None:
    """The 95% interval of one model's c0 over another's, where they were compared either way round."""
    for row in study["comparisons"].itertuples():
        if row.lower > 0 and (row.model, row.against) == (model, against):
            return row.lower, row.upper
        if row.lower > 0 and (row.model, row.against) == (against, model):
            return 1 / row.upper, 1 / row.lower
    return None


def gain(ratio: float) -> tuple[str, str]:
    """A ratio of 1 or more as an amount, and the words that follow it.

    >>> gain(3.456), gain(1.04)
    (('3.46 times', 'as likely as'), ('4.0%', 'more likely than'))
    """
    if ratio >= 2:
        return f"{number(ratio)} times", "as likely as"
    return percent(ratio - 1).replace("<", "under "), "more likely than"
