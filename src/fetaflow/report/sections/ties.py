"""How much of the order is made up, and how far the results move when it is made up differently."""

from collections.abc import Iterator

import pandas as pd

from fetaflow.report.blocks import Block, Paragraph, Table
from fetaflow.report.study import Study
from fetaflow.report.wording import MISSING, code, counted, fixed, number, percent, span

ORDERED_BY = {"shuffle": "a seeded shuffle", "file": "their order in the file"}
ESTIMATE = ["model", "operation", "term", "parameter"]


def blocks(study: Study) -> Iterator[Block]:
    share, setting = study.counts["tied_share"], study.counts["ties"]
    if not share > 0:
        yield Paragraph("No scored changes share a time, so none of the order had to be made up.")
        return
    text = (
        f"{percent(share)} of the scored changes share their time with another. "
        f"The data cannot say which came first, so they follow {ORDERED_BY[setting]}."
    )
    orders = study["tie_orders"]
    if orders.empty:
        yield Paragraph(f"{text} No other order was tried.")
        return
    is_score = (orders["term"] == "") & (orders["parameter"] == "c0")
    scores = orders[is_score & (orders["operation"] == "overall")]
    yield Paragraph(f"{text} {_stability(scores)}")
    yield _scores(study, scores)
    if not is_score.all() and len(study["parameters"]):
        yield _estimates(study, orders[~is_score])


def _stability(scores: pd.DataFrame) -> str:
    by_model = scores.groupby("model")["value"]
    largest = (by_model.max() / by_model.min() - 1).max()
    return (
        f"Over {counted(scores['tie_seed'].nunique(), 'shuffled order')}, each fitted afresh, "
        f"the largest move in a model's overall c0 is {percent(largest)}."
    )


def _scores(study: Study, scores: pd.DataFrame) -> Table:
    reported = study["scores"].query("operation == 'overall'").set_index("model")["c0"]
    rows = [
        {
            "Model": study.chip(model),
            "Reported c0": number(reported.get(model), 5),
            "Over the shuffles": span(values.min(), values.max(), 5),
            "Move": percent(values.max() / values.min() - 1) if values.min() > 0 else MISSING,
        }
        for model, values in scores.groupby("model", sort=False)["value"]
    ]
    caption = "A gap between two models that is smaller than their moves may be an accident of the order."
    return Table("Scores over tie orders", caption, rows, words={"Model"})


def _estimates(study: Study, estimates: pd.DataFrame) -> Table:
    ranges = estimates.groupby(ESTIMATE, sort=False)["value"].agg(lowest="min", highest="max").reset_index()
    rows = [
        {
            "Model": study.chip(row.model),
            "Operation": row.operation,
            "Term": code(row.term),
            "Parameter": row.parameter,
            "Reported": number(row.estimate),
            "Over the shuffles": span(row.lowest, row.highest),
            "Move, in std. errors": (
                fixed((row.highest - row.lowest) / row.std_error, 1) if row.std_error > 0 else MISSING
            ),
        }
        for row in ranges.merge(study["parameters"], on=ESTIMATE, how="left").itertuples()
    ]
    caption = (
        "Standard errors take the order as known. "
        "Where an estimate moves by more than one or two of them, its interval is too narrow."
    )
    return Table(
        "Estimates over tie orders", caption, rows, words={"Model", "Operation", "Term", "Parameter"}
    )
