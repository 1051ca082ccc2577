"""The sentence that a report leads with: which model is best, and by how much."""

import math
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from fetaflow.report import evolved
from fetaflow.report.formulas import formulas, pasteable
from fetaflow.report.grown import mean_miss, real_and_grown
from fetaflow.report.looks import DEGREE, RANDOM
from fetaflow.report.ranking import CLOSE_AIC, NEGLIGIBLE_GAIN, criterion, gain, held_out, interval, ranking
from fetaflow.report.sections import data, mechanisms, removals
from fetaflow.report.study import Study
from fetaflow.report.wording import between, counted, fixed, percent, span

ATTACHMENT = "plain preferential attachment"


class Answer(NamedTuple):
    sentence: str
    findings: list[str]
    formulas: dict[str, str]
    folded_model: str  # in place of formulas that are too long to read
    remarks: list[str]
    note: str


def answer(study: Study) -> Answer:
    evolution = evolved.verdicts(study)
    if study["scores"].empty:
        return Answer(evolution[0], evolution[1:], {}, "", [], "")
    note = data.direction_note(study)
    if not study.operations:
        return Answer("No choice was scored, so the models cannot be compared.", evolution, {}, "", [], note)
    ranked = ranking(study)
    best = ranked.index[0]
    findings = [mechanisms.finding(study), removals.finding(study), *evolution]
    remarks = [_close_rival(study, ranked), _ruled_out(study, ranked), _realism(study, best)]
    shown = formulas(study, best)
    return Answer(
        _verdict(study, ranked),
        [text for text in findings if text],
        shown,
        "" if shown else pasteable(study, best),
        [text for text in remarks if text],
        note,
    )


def _verdict(study: Study, ranked: pd.DataFrame) -> str:
    best, how = ranked.index[0], criterion(study)
    if best == RANDOM and (ranked["impossible"].iloc[1:] > 0).all():
        return Markup(
            "<strong>No model beats random choice</strong> {}, because each gives some observed choice "
            "no chance at all. The scores by operation still compare them."
        ).format(how)
    if best == RANDOM:
        return Markup("<strong>No model beats random choice</strong> {}, not even {}.").format(
            how, ATTACHMENT
        )
    over_random = _gain(study, ranked, RANDOM, "random choice")
    if best == DEGREE:
        return Markup(
            "<strong>No model beats {}</strong> ({}) {}: on average it makes an observed choice {}."
        ).format(ATTACHMENT, study.chip(best), how, over_random)
    return Markup(
        "The best of {} {} is <strong>{}</strong>: on average it makes an observed choice {}, and {}."
    ).format(
        counted(len(ranked), "model"),
        how,
        study.chip(best),
        over_random,
        _gain(study, ranked, DEGREE, ATTACHMENT),
    )


def _gain(study: Study, ranked: pd.DataFrame, baseline: str, called: str) -> str:
    """How much likelier the best model makes a choice than a baseline does."""
    other = ranked.loc[baseline]
    if math.isinf(other["deviance"]):
        return f"allows the {counted(other['impossible'], 'choice')} that {called} rules out"
    ratio = ranked["c0"].iloc[0] / other["c0"]
    amount, words = gain(ratio)
    if ratio < NEGLIGIBLE_GAIN:
        return Markup("{} {} {} does (<strong>a negligible gain</strong>)").format(amount, words, called)
    asides = []
    # One interval keeps the sentence readable: that against the stronger baseline.
    bounds = interval(study, ranked.index[0], baseline)
    if bounds and (baseline == DEGREE or ranked.index[0] == DEGREE):
        ends = span(*bounds) if ratio >= 2 else " to ".join(percent(end - 1) for end in bounds)
        asides.append(f"95% interval {ends}")
    if _too_close(study, ranked, baseline):
        asides.append("which could be chance")
    text = Markup("<strong>{}</strong> {} {} does").format(amount, words, called)
    return text + (f" ({', '.join(asides)})" if asides else "")


def _too_close(study: Study, ranked: pd.DataFrame, rival: str) -> bool:
    bounds = interval(study, ranked.index[0], rival)
    return ranked["behind"][rival] < CLOSE_AIC or (bounds is not None and bounds[0] <= 1)


def _close_rival(study: Study, ranked: pd.DataFrame) -> str:
    if len(ranked) < 2 or not _too_close(study, ranked, rival := ranked.index[1]):
        return ""
    measure = "held-out deviance" if held_out(study) else "AIC"
    why = f"the gap in {measure} is {fixed(ranked['behind'][rival], 1)}"
    if not ranked["behind"][rival] < CLOSE_AIC:
        why = "the 95% interval of the gain over it includes none at all"
    return Markup("{} is too close to tell apart: {}.").format(study.chip(rival), why)


def _ruled_out(study: Study, ranked: pd.DataFrame) -> str:
    """One held-out choice can sink the model that was best until then."""
    leader = ranking(study, training=True).index[0]
    if not (impossible := ranked["impossible"][leader]) > 0:
        return ""
    return Markup("{} fits the training links best, but scores 0 because it rules out {}.").format(
        study.chip(leader), counted(impossible, "held-out choice")
    )


def _realism(study: Study, best: str) -> str:
    """The likeliest model need not grow the most lifelike network, so say how it fares."""
    real, runs = real_and_grown(study, "statistics")
    misses = [(mean_miss(real, run), run.model) for run in runs] if len(real) else []
    misses = sorted((miss, model) for miss, model in misses if math.isfinite(miss))
    own = [miss for miss, model in misses if model == best]
    if not own:
        return ""
    amount = between(pd.Series(own), percent)
    text = "Networks grown from {} miss the real one's statistics by {} on average"
    least, closest = misses[0]
    if percent(least) == percent(own[0]):
        return Markup(text + ".").format(study.chip(best), amount)
    return Markup(text + "; those from {} come closer, at {}.").format(
        study.chip(best), amount, study.chip(closest), percent(least)
    )
