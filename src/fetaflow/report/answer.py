"""The sentence that a report leads with: which model is best, and by how much."""

import math
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from fetaflow.models import Formula, Model
from fetaflow.report.grown import mean_miss, real_and_grown
from fetaflow.report.looks import DEGREE, RANDOM
from fetaflow.report.study import Study
from fetaflow.report.wording import counted, fixed, number, percent

NEGLIGIBLE_GAIN = 1.01  # per choice
CLOSE_AIC = 2.0
AIC_DECIMALS = 3  # a smaller difference is rounding in the sums
ATTACHMENT = "plain preferential attachment"


class Answer(NamedTuple):
    sentence: str
    formulas: dict[str, str]
    remarks: list[str]


def answer(study: Study) -> Answer:
    ranked = ranking(study)
    if not study.operations:
        return Answer("No choice was scored, so the models cannot be compared.", {}, [])
    best = ranked.index[0]
    remarks = [_close_rival(study, ranked), _realism(study, best)]
    return Answer(_verdict(study, ranked), formulas(study, best), [text for text in remarks if text])


def ranking(study: Study) -> pd.DataFrame:
    """The overall scores by model, best first, with `behind`: the AIC over the best. Baselines win ties."""
    overall = study["scores"].query("operation == 'overall'").set_index("model")
    behind = (overall["aic"] - overall["aic"].min()).round(AIC_DECIMALS)
    ranked = overall.assign(behind=behind, rival=overall.index != RANDOM, other=overall.index != DEGREE)
    return ranked.sort_values(["behind", "rival", "other"], kind="stable")


def formulas(study: Study, model: str) -> dict[str, str]:
    """A model's formulas for the operations that have choices; under "" if several share one."""
    scores = study["scores"]
    whole = Model.parse(
        scores.loc[(scores["model"] == model) & (scores["operation"] == "overall"), "formula"].item()
    )
    texts = {
        part.key: _without_unused_terms(part.formula)
        for operation in study.operations
        for part in whole.parts(operation)
    }
    distinct = set(texts.values())
    return {"": distinct.pop()} if len(distinct) == 1 < len(texts) else texts


def _without_unused_terms(formula: Formula) -> str:
    """Shorter to read, and still the same model when pasted back in."""
    weights, terms = zip(*((weight, term) for weight, term in formula if weight != 0), strict=True)
    return str(Formula(terms, weights))


def _verdict(study: Study, ranked: pd.DataFrame) -> str:
    best = ranked.index[0]
    if best == RANDOM:
        return Markup("<strong>No model beats random choice</strong> by AIC, not even {}.").format(ATTACHMENT)
    over_random = _gain(ranked, RANDOM, "random choice")
    if best == DEGREE:
        return Markup(
            "<strong>No model beats {}</strong> ({}) by AIC: on average it makes an observed choice {}."
        ).format(ATTACHMENT, study.chip(best), over_random)
    return Markup(
        "The best of {} by AIC is <strong>{}</strong>: on average it makes an observed choice {}, and {}."
    ).format(counted(len(ranked), "model"), study.chip(best), over_random, _gain(ranked, DEGREE, ATTACHMENT))


def _gain(ranked: pd.DataFrame, baseline: str, called: str) -> str:
    """How much likelier the best model makes a choice than a baseline does."""
    other = ranked.loc[baseline]
    if math.isinf(other["deviance"]):
        return f"allows the {counted(other['impossible'], 'choice')} that {called} rules out"
    ratio = ranked["c0"].iloc[0] / other["c0"]
    if ratio >= 2:
        text = Markup("<strong>{} times</strong> as likely as {} does").format(number(ratio), called)
    elif ratio >= NEGLIGIBLE_GAIN:
        text = Markup("<strong>{}</strong> more likely than {} does").format(percent(ratio - 1), called)
    else:
        amount = percent(ratio - 1).replace("<", "under ")
        return Markup("{} more likely than {} does (<strong>a negligible gain</strong>)").format(
            amount, called
        )
    return text + (" (which could be chance)" if other["behind"] < CLOSE_AIC else "")


def _close_rival(study: Study, ranked: pd.DataFrame) -> str:
    if len(ranked) < 2 or not ranked["behind"].iloc[1] < CLOSE_AIC:
        return ""
    return Markup("{} is too close to tell apart: the gap in AIC is {}.").format(
        study.chip(ranked.index[1]), fixed(ranked["behind"].iloc[1], 1)
    )


def _realism(study: Study, best: str) -> str:
    """The likeliest model need not grow the most lifelike network, so say how it fares."""
    real, runs = real_and_grown(study, "statistics")
    misses = [(mean_miss(real, run), run.model) for run in runs] if len(real) else []
    misses = sorted((miss, model) for miss, model in misses if math.isfinite(miss))
    own = [miss for miss, model in misses if model == best]
    if not own:
        return ""
    amount = " to ".join(dict.fromkeys([percent(own[0]), percent(own[-1])]))
    text = "Networks grown from {} miss the real one's statistics by {} on average"
    least, closest = misses[0]
    if percent(least) == percent(own[0]):
        return Markup(text + ".").format(study.chip(best), amount)
    return Markup(text + "; those from {} come closer, at {}.").format(
        study.chip(best), amount, study.chip(closest), percent(least)
    )
