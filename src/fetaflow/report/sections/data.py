"""What was read, what was dropped, and what was left to score."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from fetaflow.report.blocks import Block, Facts, Paragraph, Table
from fetaflow.report.glossary import ACTS, MODES, OPERATIONS
from fetaflow.report.study import Study
from fetaflow.report.wording import code, counted, fixed, percent

# Above the upper share, a file is listing each undirected link twice.
MANY_BOTH_WAYS = (0.1, 0.99)


def direction_note(study: Study) -> str:
    share = study.counts.get("both_ways", 0)
    if study.directed or not MANY_BOTH_WAYS[0] <= share <= MANY_BOTH_WAYS[1]:
        return ""
    return Markup(
        "<strong>Is this network directed?</strong> It was read as undirected, but the file gives {} of its "
        "links in both directions, and each such pair became one link. If direction matters, set {}."
    ).format(percent(share), code("dataset.directed=true"))


def order_note(study: Study) -> str:
    if not study.counts.get("row_order", False):
        return ""
    return Markup(
        "<strong>The file has no times, so its row order was taken as the history.</strong> The answer holds "
        "only if the rows are in the order in which the links were made."
    )


def merging_note(study: Study) -> str:
    if not study.counts.get("acts_merge", False):
        return ""
    return Markup(
        "<strong>The times are too coarse to tell who acts most.</strong> A {}'s links at one time count as "
        "one act, though many stand for several. So the rule understates how much more often some nodes act, "
        "and those numbers have no interval. Give finer times, or a column of ids as {}."
    ).format(study.counts["acts"], code("columns.group"))


def _acts(counts: pd.Series) -> str:
    text = Markup("An <strong>act</strong>, or one decision, was taken to be {} ({}), and {} ({}).").format(
        ACTS[counts["acts"]],
        code(f"acts: {counts['acts']}"),
        MODES[counts["modes"]],
        code(f"modes: {counts['modes']}"),
    )
    if counts["repeats"] == "keep":
        text += " A link counts each time that it comes."
    if counts["unscored"]:
        unscored = counted(counts["unscored"], "link")
        text += f" Only what somebody chose is scored, which leaves {unscored} unscored."
    return text


def _description(study: Study) -> str:
    counts = study.counts
    text = Markup(
        "Links are <strong>directed</strong>, from source to target."
        if study.directed
        else "Links are undirected."
    )
    if counts.get("both_ways", 0) > MANY_BOTH_WAYS[1] and not study.directed:
        text += " The file gives all or nearly all of them in both directions, and each pair became one link."
    if counts.get("attributes"):
        text += f" Nodes have the attributes {counts['attributes']}."
    if counts.get("holdout", 0) > 0:
        text += (
            f" The last {percent(counts['holdout'])} of the scored links are held out, to test the models."
        )
    return text


def blocks(study: Study) -> Iterator[Block]:
    if study["datasets"].empty:
        return
    counts = study.counts
    labels = {"rows read": "rows_read", "rows kept": "rows_kept", "nodes": "nodes", "links": "links"}
    yield Facts({label: fixed(counts[column]) for label, column in labels.items()})
    yield Paragraph(_description(study))
    if "acts" in counts:
        yield Paragraph(_acts(counts))
    fates = [
        ("dropped", f"{row.reason} (while {'reading' if row.stage == 'read' else 'preparing'})", row.rows)
        for row in study["dropped"].itertuples()
    ]
    fates.append(("warm-up", "forms the starting network, and is not scored", counts["warmup_links"]))
    fates += [(name, meaning, counts.get(name, 0)) for name, meaning in OPERATIONS.items()]
    how = f"How the file was read ({counts['how']}). " if counts["how"] else ""
    yield Table(
        "What became of each row",
        f"{how}A row that makes several links, such as a paper's authors, counts once for each.",
        [
            {"Fate": fate, "Why": why, "Rows": fixed(rows), "Share": percent(rows / counts["rows_read"])}
            for fate, why, rows in fates
            if rows > 0
        ],
        words={"Fate", "Why"},
    )
