"""How much of the order is made up, and how far the results move when it is made up differently."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from fetaflow.report.blocks import Block, Fold, Paragraph, Table
from fetaflow.report.formulas import term_cells
from fetaflow.report.looks import RANDOM
from fetaflow.report.ranking import held_out, ranking
from fetaflow.report.study import Study
from fetaflow.report.wording import counted, fixed, listed, number, percent, span

ORDERED_BY = {"shuffle": "a seeded shuffle", "file": "their order in the file"}
ESTIMATE = ["model", "operation", "term", "parameter"]
MOST_ESTIMATES = 8


def blocks(study: Study) -> Iterator[Block]:
    if study["datasets"].empty:
        return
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
    scores = orders.query("term == '' and operation == 'overall'")
    ranked = ranking(study, training=True).reset_index()
    moves = _moves(scores, ranked.rename(columns={"c0": "reported"}), ["model"])
    moves["move"] = (moves["most"] / moves["least"] - 1).where(moves["least"] > 0)
    yield Paragraph(Markup("{} {}").format(text, _stability(study, scores, moves)))
    tables: list[Block] = [_scores(study, moves)]
    if len(parameters := study.fitted("parameters")):
        moves = _moves(orders, parameters.rename(columns={"estimate": "reported"}), ESTIMATE)
        if len(moves):
            tables.append(_estimates(study, moves))
    yield Fold("How far each result moves", tables)


def _moves(orders: pd.DataFrame, results: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Each result with its range over the shuffles (lowest, highest), and with itself too (least, most)."""
    ranges = orders.groupby(keys)["value"].agg(lowest="min", highest="max").reset_index()
    moves = results.merge(ranges, on=keys)
    values = moves[["reported", "lowest", "highest"]]
    return moves.assign(least=values.min(axis=1), most=values.max(axis=1))


def _stability(study: Study, scores: pd.DataFrame, moves: pd.DataFrame) -> str:
    # Random choice scores 1 in any order, so it need not have been tried.
    c0 = scores.pivot(index="tie_seed", columns="model", values="value").assign(**{RANDOM: 1.0})
    leader = (
        ranking(study, training=True)["c0"]
        .filter(c0.columns)
        .sort_values(ascending=False, kind="stable")
        .index[0]
    )
    leads = c0[leader] >= c0.max(axis=1) * (1 - 1e-6)  # nested models tie, to the fit's precision
    left_out = [study.chip(name) for name in ranking(study).index if name not in c0]
    caveat = Markup(" That leaves out {}.").format(listed(left_out)) if left_out else ""
    return Markup(
        "Over {}, each fitted afresh (a searched model is only scored again), the largest move in a "
        "model's {}score (c0, its gain per choice over "
        "random) is <strong>{}</strong>, and {} keeps the highest c0 in {} of them.{}"
    ).format(
        counted(len(c0), "shuffled order"),
        "training " * held_out(study),
        percent(moves["move"].max()),
        study.chip(leader),
        "all" if leads.all() else leads.sum(),
        caveat,
    )


def _scores(study: Study, moves: pd.DataFrame) -> Table:
    rows = [
        {
            "Model": study.chip(row.model),
            "Reported c0": number(row.reported, 5),
            "Over the shuffles": span(row.lowest, row.highest, 5),
            "Move": percent(row.move),
        }
        for row in moves.itertuples()
    ]
    caption = "A move is from the lowest value to the highest, the reported one included."
    return Table("Scores over tie orders", caption, rows, words={"Model"})


def _estimates(study: Study, moves: pd.DataFrame) -> Table:
    moves = moves.assign(
        move=((moves["most"] - moves["least"]) / moves["std_error"]).where(moves["std_error"] > 0)
    )
    shown = moves.sort_values("move", ascending=False, kind="stable").head(MOST_ESTIMATES).sort_index()
    rows = [
        {
            **term_cells(study, row),
            "Parameter": row.parameter,
            "Reported": number(row.reported),
            "Over the shuffles": span(row.lowest, row.highest),
            "Move, in std. errors": fixed(row.move, 1),
        }
        for row in shown.itertuples()
    ]
    caption = (
        "Standard errors take the order as known. "
        "Where an estimate moves by more than about two of them, its interval is too narrow."
    )
    if len(shown) < len(moves):
        caption += f" These are the {len(shown)} that move most, of {len(moves)} in tie_orders.csv."
    words = {"Model", "Operation", "Term", "Parameter"}
    return Table("Estimates over tie orders", caption, rows, words)
