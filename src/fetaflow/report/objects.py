"""A history or a fit as a notebook shows it. Each becomes a small study, which the report's code draws."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from markupsafe import Markup

from fetaflow import fitting
from fetaflow.errors import FetaflowError, one_of
from fetaflow.fitting import ChangePoints, Fit, FitnessFit
from fetaflow.fitting.fits import NOT_CONVERGED
from fetaflow.history import History
from fetaflow.models import Model
from fetaflow.models.rounding import rounded
from fetaflow.prediction import Forecast
from fetaflow.report.blocks import Block, charts_in
from fetaflow.report.drawing import shown
from fetaflow.report.formulas import LONGEST_FORMULAS
from fetaflow.report.latex import estimates_table
from fetaflow.report.looks import REAL
from fetaflow.report.page import rendered
from fetaflow.report.rule_words import rule_sentences, without_estimate
from fetaflow.report.sections import (
    attachment,
    calibration,
    changes,
    degrees,
    estimates,
    fitness,
    forecast,
    growth,
    profiles,
    rule,
    trajectories,
)
from fetaflow.report.study import Study, split_studies
from fetaflow.report.wording import counted, fixed, number, percent
from fetaflow.searching import Search
from fetaflow.simulation import calibration as calibration_table
from fetaflow.statistics import degree_distribution, trajectory
from fetaflow.statistics.pace import pace

Tables = dict[str, pd.DataFrame]
MODEL = "fit"
WINDOWS = 15


def _real(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(model=REAL, outer="", replicate=0)


def _calibration(fit: Fit) -> Tables:
    return {"calibration": calibration_table((fit.held_out or fit.training).history, fit.model)}


def _windows(fit: Fit) -> Tables:
    if not isinstance(fit, ChangePoints):
        return {"windows": fitting.windows(fit.whole_history, fit, WINDOWS).assign(formula=MODEL)}
    tables = {"windows": fitting.windows(fit.training, fit.rule, WINDOWS)}
    tables |= {"change_points": fit.changes, "periods": fit.parameters}
    return {name: table.assign(formula=MODEL) for name, table in tables.items()}


def _estimates(study: Study) -> list[Block]:
    return [estimates.chart(study, own)] if len(own := study.fitted("parameters")) else []


# By name: whose figure it is, the tables that it needs, and its section. A result's own figure comes first.
FIGURES: dict[str, tuple[type, Callable[[Any], Tables], Callable[[Study], Iterable[Block]]]] = {
    "growth": (History, lambda own: {}, growth.blocks),
    "degrees": (History, lambda own: {"degrees": _real(degree_distribution(own))}, degrees.blocks),
    "attachment": (
        History,
        lambda own: {"attachment_curve": fitting.attachment_curve(own)},
        attachment.blocks,
    ),
    "trajectories": (History, lambda own: {"trajectories": _real(trajectory(own))}, trajectories.blocks),
    "counts": (Forecast, lambda own: own.tables(), forecast.blocks),
    "rules": (Search, lambda own: {"rules": own.rules}, lambda study: [rule.chart(study["rules"])]),
    "fitness": (FitnessFit, lambda own: own.tables(), fitness.blocks),
    "estimates": (Fit, lambda own: {"parameters": own.parameters}, _estimates),
    "profiles": (Fit, lambda own: {"profiles": fitting.profile(own.training, own)}, profiles.blocks),
    "calibration": (Fit, _calibration, calibration.blocks),
    "windows": (Fit, _windows, changes.blocks),
}


def plot(result: Any, figure: str | None, ax: Any) -> Any:
    names = [name for name, (kind, *_) in FIGURES.items() if isinstance(result, kind)]
    if figure is None:
        figure = "windows" if isinstance(result, ChangePoints) else names[0]
        figure = "calibration" if figure == "estimates" and result.parameters.empty else figure
    _, tables, blocks = FIGURES[one_of("figure", figure, tuple(names))]
    for chart in charts_in(blocks(_study(result, tables(result)))):
        return shown(chart.draw, ax)
    raise FetaflowError(f"There is nothing to draw in the figure {figure!r} of {result!r:.200}.")


def _study(result: Fit | History | Forecast, tables: Tables) -> Study:
    if isinstance(result, Forecast):
        known = result.networks[0].head(result.networks[0].warmup)
        of = "holdout" if "actual" in result.statistics else "future"
        return _study(known, {name: table.assign(model=MODEL, of=of) for name, table in tables.items()})
    history = result if isinstance(result, History) else result.whole_history
    counts = {name: getattr(history, name) for name in ("directed", "acts", "modes", "links")}
    own = {"datasets": pd.DataFrame([counts | {"warmup_links": history.warmup}])}
    own |= {"growth_curve": history.growth_curve(), "pace": pace(history)}
    if isinstance(result, Fit):
        scores = {"scores": result.scores, "holdout_scores": result.holdout_scores}
        tables = tables | {name: table.reset_index() for name, table in scores.items() if table is not None}
        tables = {name: table.assign(model=MODEL) for name, table in tables.items()}
    (study,) = split_studies({name: table.assign(dataset="") for name, table in (own | tables).items()}, [])
    return study


def in_words(result: Any) -> Markup:
    fit, full = (result.rule, result.model) if isinstance(result, Search) else (result, None)
    study = _study(fit, {})
    sentences = rule_sentences(study, Model(fit.model.formulas), study.operations, full)
    for time, later in fit.model.switches:
        sentences += [Markup("From {}:").format(time), *rule_sentences(study, later, study.operations)]
    return Markup(" ").join(sentences + without_estimate(fit.parameters))


def html(result: Any) -> str:
    if isinstance(result, History):
        return rendered("history.html", {}, facts=_facts(result))
    if isinstance(result, Forecast):
        return rendered(
            "forecast.html", {}, title=result.title, table=_table_html(result.statistics.reset_index())
        )
    if not isinstance(result, Search):
        return fit_html(result)
    own, full = (rule.row_of(result.rules, role) for role in ("rule", "full"))
    remark = f"This is the search's rule. Its full model has {counted(full['parameters'], 'parameter')}"
    if (kept := rule.judged(own, "kept")) > 0:
        remark += f", and the rule keeps {percent(kept)} of that one's gain"
    return fit_html(result.rule, f"{remark}.", result)


def _facts(history: History) -> dict[str, str]:
    counts = {"nodes": history.nodes, "links": history.links, "warm-up": history.warmup}
    counts |= {name: count for name, count in history.operation_counts().items() if count}
    counts |= {f"dropped: {reason}": count for reason, count in history.dropped.items() if count}
    facts = {name: fixed(count) for name, count in counts.items()}
    facts |= {name: str(getattr(history, name)) for name in ("directed", "acts", "modes", "repeats", "ties")}
    return facts | ({"attributes": ", ".join(map(str, history.attributes))} if history.attributes else {})


def fit_html(fit: Fit, remark: str = "", search: Search | None = None) -> str:
    """`search` is the one whose rule it is."""
    formula = str(rounded(fit.model)).replace("; ", ";\n")
    is_short = len(formula) <= 2 * LONGEST_FORMULAS
    tables = {"Estimates, with robust 95% intervals": fit.parameters, "Scores": fit.scores.reset_index()}
    if fit.holdout_scores is not None:
        tables["Held-out scores"] = fit.holdout_scores.reset_index()
    if isinstance(fit, ChangePoints):
        tables["Change points"] = fit.changes
    return rendered(
        "fit.html",
        {},
        words=in_words(search or fit) if search or (is_short and not isinstance(fit, Search)) else "",
        remarks=[*filter(None, [remark]), *(f"{name}: {text}." for name, text in _notes(fit).items())],
        formula=formula,
        is_short=is_short,
        tables={title: _table_html(table) for title, table in tables.items() if len(table)},
    )


def _table_html(table: pd.DataFrame) -> Markup:
    return Markup(
        table.to_html(index=False, border=0, na_rep="", float_format=lambda value: number(value, 4))
    )


def _notes(fit: Fit) -> dict[str, str]:
    notes = {"Warning": f"the fit {NOT_CONVERGED}"} if fit.converged is False else {}
    return notes | (
        {"Exponent": text} if isinstance(fit, FitnessFit) and (text := fit.exponent_text()) else {}
    )


def latex(fit: Fit) -> str:
    sides = {"Training": fit.scores, "Held out": fit.holdout_scores}
    lines = {
        name: f"c0 = {number(table.c0['overall'])}, over {counted(table.choices['overall'], 'choice')}"
        for name, table in sides.items()
        if table is not None
    }
    return estimates_table(fit.model, _study(fit, {}).operations, fit.parameters, lines | _notes(fit))
