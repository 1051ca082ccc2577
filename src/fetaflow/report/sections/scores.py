"""The models' ranking, and their scores for each operation."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from fetaflow.report.answer import formulas, ranking
from fetaflow.report.blocks import Block, Chart, Paragraph, Table
from fetaflow.report.drawing import ROW, label_room, label_rows, panels, to_svg
from fetaflow.report.looks import DEGREE, INK
from fetaflow.report.study import Study
from fetaflow.report.wording import MISSING, SPACE, as_given, code, fixed, number, stacked

C0 = Markup(
    "Each model gives a probability to every node that could have been chosen. <strong>c0</strong> says how "
    "many times as likely the node that really was chosen is under the model as under random choice, as a "
    "geometric mean over the choices: 1 is no better than random, and more is better."
)


def blocks(study: Study) -> Iterator[Block]:
    ranked = ranking(study)
    scores = study["scores"]
    scored = scores[scores["choices"] > 0]
    if scored.empty:
        return
    yield Paragraph(C0)
    yield _ranking(study, ranked)
    yield _chart(study, scored, list(ranked.index))
    yield _by_operation(study, scored, list(ranked.index))


def _ranking(study: Study, ranked: pd.DataFrame) -> Table:
    baseline = ranked["c0"].get(DEGREE, 0)
    rows = [
        {
            "Model": study.chip(row.Index),
            "c0": number(row.c0, 4),
            "c0 over degree's": number(row.c0 / baseline, 4) if baseline > 0 else MISSING,
            "AIC": fixed(row.aic),
            "Behind the best": fixed(row.behind, 1),
            "Formula": Markup().join(
                Markup('<span class="formula">{}{}</span>').format(
                    operation and Markup("<i>{}</i> ").format(operation), code(formula)
                )
                for operation, formula in formulas(study, row.Index).items()
            ),
        }
        for row in ranked.itertuples()
    ]
    caption = (
        "AIC is the deviance plus 2 for each fitted number, so that a longer formula must earn its place. "
        "Lower is better; a gap under 2 means little. The model degree is plain preferential attachment."
    )
    return Table("The models, best first", caption, rows, words={"Model", "Formula"})


def _chart(study: Study, scored: pd.DataFrame, models: list[str]) -> Chart:
    c0 = scored.pivot(index="model", columns="operation", values="c0").loc[
        models, scored["operation"].unique()
    ]
    titles = [f"c0, {operation}" for operation in c0]
    figure, all_axes = panels(titles, len(titles), ROW * len(models), left=label_room(models), gap=0.25)
    for axes, operation in zip(all_axes, c0, strict=True):
        values = c0[operation].fillna(0).to_numpy()
        axes.barh(range(len(models)), values, 0.62, color=[study.looks[model].colour for model in models])
        axes.axvline(1, color=INK, linewidth=0.7, linestyle="--")
        for row, (value, shown) in enumerate(zip(values, c0[operation], strict=True)):
            axes.text(max(value, 1), row, SPACE + number(shown), va="center", size=8.5)
        axes.set(xlim=(0, max(values.max(), 1) * 1.3), xticks=[0, 1] if values.max() < 6 else [1])
        axes.grid(False)
        label_rows(axes, len(models), models if axes is all_axes[0] else ())
    caption = "The dashed line is random choice, at 1. Each panel has its own scale."
    return Chart("scores", "Gain over random choice", caption, to_svg(figure))


def _by_operation(study: Study, scored: pd.DataFrame, models: list[str]) -> Table:
    published = study.published()

    def beside_paper(row: pd.Series, measure: str, ours: str) -> str:
        printed = published.get((row["model"], row["operation"], measure))
        return stacked(ours, "" if printed is None else f"paper {as_given(printed)}")

    rows = [
        {
            "Model": study.chip(model),
            "Operation": row["operation"],
            "Choices": fixed(row["choices"]),
            "Impossible": fixed(row["impossible"]) if row["impossible"] > 0 else "",
            "Deviance": beside_paper(row, "deviance", fixed(row["deviance"], 1)),
            "Null deviance": beside_paper(row, "null_deviance", fixed(row["null_deviance"], 1)),
            "c0": beside_paper(row, "c0", number(row["c0"], 4)),
        }
        for model in models
        for _, row in scored[scored["model"] == model].iterrows()
    ]
    caption = (
        "Deviance is minus twice the log-likelihood: lower is better. Null deviance is the deviance less "
        "that of random choice, so below zero beats random."
    )
    if scored["impossible"].any():
        caption += (
            " One impossible choice, of a node given probability 0, makes the deviance infinite and c0 zero."
        )
    if idle := sorted(set(study["scores"]["operation"]) - set(scored["operation"])):
        caption += f" There were no {' or '.join(idle)} choices to score."
    return Table("Scores by operation", caption, rows, words={"Model", "Operation"})
