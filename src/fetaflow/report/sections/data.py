"""What was read, what was dropped, and what was left to score."""

from collections.abc import Iterator

from fetaflow.report.blocks import Block, Facts, Table
from fetaflow.report.glossary import OPERATIONS
from fetaflow.report.study import Study
from fetaflow.report.wording import fixed, percent


def blocks(study: Study) -> Iterator[Block]:
    counts = study.counts
    labels = {"rows read": "rows_read", "rows kept": "rows_kept", "nodes": "nodes", "links": "links"}
    yield Facts({label: fixed(counts[column]) for label, column in labels.items()})
    fates = [
        ("dropped", f"{row.reason} (while {'reading' if row.stage == 'read' else 'preparing'})", row.rows)
        for row in study["dropped"].itertuples()
    ]
    fates.append(("warm-up", "forms the starting network, and is not scored", counts["warmup_links"]))
    fates += [(name, meaning, counts[name]) for name, meaning in OPERATIONS.items()]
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
