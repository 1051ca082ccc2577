"""What a report leads with: the rule in words, or else the best model, or that no rule was found."""

import math
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup, escape

from fetaflow.models import Model
from fetaflow.models.rounding import rounded
from fetaflow.report import evolved
from fetaflow.report.blocks import Chart
from fetaflow.report.credit import LEAST_GAIN, credited_models, model_gains
from fetaflow.report.findings import exponent, strength, use_of_file
from fetaflow.report.formulas import as_text, formulas, model_of, parts_of, pasteable
from fetaflow.report.grown import mean_miss, real_and_grown
from fetaflow.report.looks import DEGREE, RANDOM
from fetaflow.report.ranking import CLOSE_AIC, NEGLIGIBLE_GAIN, criterion, gain, held_out, interval, ranking
from fetaflow.report.rule_words import rule_sentences, without_estimate
from fetaflow.report.sections import data, mechanisms, removals, scores
from fetaflow.report.sections.rule import chart as rules_chart
from fetaflow.report.sections.rule import row_of, rule_rows, searched_operations
from fetaflow.report.study import Study
from fetaflow.report.wording import between, code, counted, fixed, listed, number, percent, span

ATTACHMENT = "plain preferential attachment"


class Answer(NamedTuple):
    sentence: str
    facts: list[str]  # what every answer gives, where it is known
    findings: list[str]
    formulas: dict[str, str]
    folded_model: str  # in place of formulas that are too long to read
    remarks: list[str]
    notes: list[str]

    def __str__(self) -> str:
        return escape(" ").join([self.sentence, *self.facts, *self.notes]).striptags()


def answer(study: Study) -> Answer:
    evolution = evolved.verdicts(study)
    if study["scores"].empty:
        return Answer(evolution[0], [], evolution[1:], {}, "", [], [])
    notes = _said(
        data.order_note(study),
        data.merging_note(study),
        "" if study.counts.get("direction_given") else data.direction_note(study),
    )
    facts = _said(exponent(study), use_of_file(study))
    if not study.operations:
        nothing = "No choice was scored, so the models cannot be compared."
        return Answer(nothing, facts, evolution, {}, "", [], notes)
    ranked = ranking(study)
    if not (credited := credited_models(study)):
        return Answer(
            _no_rule(study, ranked), facts, evolution, {}, "", _said(_ruled_out(study, ranked)), notes
        )
    best = credited[0]
    verdict = _verdict(study, ranked, best) + _in_placebo(study, best)
    findings = _said(mechanisms.finding(study), removals.finding(study), *evolution)
    remarks = _said(
        _passed_over(study, ranked, best),
        _close_rival(study, ranked.loc[best:]),
        _ruled_out(study, ranked),
        _realism(study, best),
    )
    if (rules := rule_rows(study)).empty or not searched_operations(study):
        shown, own = formulas(study, best), model_of(study, best)
        if shown and best != DEGREE and not own.switches:
            sentences = [*rule_sentences(study, own, study.operations), *_in_doubt(study, best)]
            findings.insert(0, Markup(" ").join(sentences))
        return Answer(
            verdict, facts, findings, shown, "" if shown else pasteable(study, best), remarks, notes
        )
    rule = row_of(rules, "rule")
    model, operations = Model.parse(rule["formula"]), searched_operations(study)
    # A model that is no better than the search, but for chance, takes nothing from the rule.
    if best != rule["model"] and not _too_close(study, ranked, best, rule["model"]):
        findings.insert(0, verdict)
    full = Model.parse(row_of(rules, "full")["formula"])
    sentence = Markup(" ").join(rule_sentences(study, model, operations, full))
    shown = as_text(parts_of(rounded(model), operations))
    return Answer(sentence, [strength(study, rules), *facts], findings, shown, "", remarks, notes)


def _in_doubt(study: Study, model: str) -> list[Markup]:
    """A user's own model is told whole, so the numbers that may be chance, or are no estimates, are named."""
    if (own := study.fitted("parameters")).empty:
        return []
    own = own[own["model"] == model]
    by_chance = own[(own["odds_lower"] < 1) & (own["odds_upper"] > 1)] if "odds_lower" in own else own[:0]
    effects = [
        Markup("{} in {}").format(code(row.parameter), row.operation) for row in by_chance.itertuples()
    ]
    sentence = Markup("The 95% interval includes no effect at all for {}.")
    return ([sentence.format(listed(effects))] if effects else []) + without_estimate(own)


def leading_chart(study: Study) -> Chart | None:
    """The figure beside the answer."""
    if len(rules := rule_rows(study)):
        return rules_chart(rules)
    return scores.chart(study) if study.operations else None


def _said(*texts: str) -> list[str]:
    return [text for text in texts if text]


def _no_rule(study: Study, ranked: pd.DataFrame) -> str:
    opening = Markup("<strong>No rule was found.</strong> ")
    others = ranked.drop(RANDOM)
    if (others["impossible"] > 0).all():
        return opening + (
            "Every model but random choice gives some observed choice no chance at all, so no rule can be "
            "credited. The scores by operation still compare them."
        )
    real, placebo = model_gains(study, others.index[0])
    text = (
        f"{'On held-out links no' if held_out(study) else 'No'} rule that was tried clearly beats random "
        f"choice by {LEAST_GAIN - 1:.0%} or "
        f"more{', beyond what it gains in a placebo' * bool(placebo)}: the closest makes an observed choice "
        f"{fixed(real.ratio, 2)} times as likely"
    )
    if real.lower < real.upper:
        text += f" (95% interval {span(real.lower, real.upper)})"
    if placebo:
        text += f", against {fixed(placebo.ratio, 2)} times in the placebo"
    return opening + text + "."


def _verdict(study: Study, ranked: pd.DataFrame, best: str) -> str:
    how, attachment = criterion(study), _attachment(study)
    over_random = _gain(study, ranked, best, RANDOM, "random choice")
    if best == DEGREE:
        return Markup(
            "<strong>No model {}beats {}</strong> ({}) {}: on average it makes an observed choice {}."
        ).format("clearly " * (best != ranked.index[0]), attachment, study.chip(best), how, over_random)
    return Markup(
        "The best {} {} is <strong>{}</strong>: on average it makes an observed choice {}{}."
    ).format(
        f"of {counted(len(ranked), 'model')}" if best == ranked.index[0] else "credited model",
        how,
        study.chip(best),
        over_random,
        Markup(", and ") + _gain(study, ranked, best, DEGREE, attachment)
        if DEGREE in ranked.loc[best:].index
        else "",
    )


def _attachment(study: Study) -> str:
    return ATTACHMENT + " by in-degree + 1" * study.directed


def _in_placebo(study: Study, best: str) -> str:
    real, placebo = model_gains(study, best)
    if not placebo:
        return ""
    return Markup(
        " In a placebo, where nodes are chosen at random, its gain over random choice is <strong>{}</strong> "
        "times, against {} here."
    ).format(fixed(placebo.ratio, 2), number(real.ratio))


def _passed_over(study: Study, ranked: pd.DataFrame, best: str) -> str:
    if best == ranked.index[0]:
        return ""
    return Markup("{} scores higher, but its gain is not clear of chance or of the placebo's.").format(
        study.chip(ranked.index[0])
    )


def _gain(study: Study, ranked: pd.DataFrame, best: str, baseline: str, called: str) -> str:
    """How much likelier the best model makes a choice than a baseline does."""
    other = ranked.loc[baseline]
    if math.isinf(other["deviance"]):
        return f"allows the {counted(other['impossible'], 'choice')} that {called} rules out"
    ratio = ranked["c0"][best] / other["c0"]
    amount, words = gain(ratio)
    if ratio < NEGLIGIBLE_GAIN:
        return Markup("{} {} {} does (<strong>a negligible gain</strong>)").format(amount, words, called)
    asides = []
    # One interval keeps the sentence readable: that against the stronger baseline.
    bounds = interval(study, best, baseline)
    if bounds and DEGREE in (baseline, best):
        ends = span(*bounds) if ratio >= 2 else " to ".join(percent(end - 1) for end in bounds)
        asides.append(f"95% interval {ends}")
    if _too_close(study, ranked, best, baseline):
        asides.append("which could be chance")
    text = Markup("<strong>{}</strong> {} {} does").format(amount, words, called)
    return text + (f" ({', '.join(asides)})" if asides else "")


def _too_close(study: Study, ranked: pd.DataFrame, best: str, rival: str) -> bool:
    bounds = interval(study, best, rival)
    gap = ranked["behind"][rival] - ranked["behind"][best]
    return gap < CLOSE_AIC or (bounds is not None and bounds[0] <= 1)


def _close_rival(study: Study, ranked: pd.DataFrame) -> str:
    best, rival = ranked.index[:2]
    if not _too_close(study, ranked, best, rival):
        return ""
    gap = ranked["behind"][rival] - ranked["behind"][best]
    why = f"the gap in {'held-out deviance' if held_out(study) else 'AIC'} is {fixed(gap, 1)}"
    if not gap < CLOSE_AIC:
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
    if best in list(study["tilts"].get("model", [])):
        text += ", once it is tilted towards them"
    least, closest = misses[0]
    if percent(least) == percent(own[0]):
        return Markup(text + ".").format(study.chip(best), amount)
    return Markup(text + "; those from {} come closer, at {}.").format(
        study.chip(best), amount, study.chip(closest), percent(least)
    )
