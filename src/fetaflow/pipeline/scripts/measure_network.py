"""The real network alone: its counts, statistics, attachment curve and change over time."""

from typing import Any

import pandas as pd

import fetaflow as ff
from fetaflow.pipeline import cache
from fetaflow.pipeline.scripts.extract_choices import usable_holdout
from fetaflow.pipeline.scripts.prepare_history import dropped_rows

FEWEST_FOR_CURVE = 20
FEWEST_FOR_CHANGES = 200


def run(
    history: str, points: int, ties: str, holdout: float, large: int, changes: Any = None
) -> cache.Result:
    real = cache.load(history)
    tables = measure(real, points, model="real", outer="", replicate=0)
    tables["datasets"] = pd.DataFrame([_summary(real, ties, holdout, large)])
    counts = real.operation_counts()
    choosing = counts["new"] + counts["inner"] if len(real) <= large else 0
    if choosing >= FEWEST_FOR_CURVE:
        tables["attachment_curve"] = ff.attachment_curve(real)
    if changes and choosing >= FEWEST_FOR_CHANGES:
        found = ff.change_points(real, changes)
        over_time = {"windows": ff.windows(real, changes), "change_points": found.changes}
        tables |= led_by(over_time | {"periods": found.parameters}, formula=str(ff.Model.parse(changes)))
    return cache.Result(tables=tables)


def measure(history: "ff.History", points: int, **columns: Any) -> dict[str, pd.DataFrame]:
    trajectory = ff.trajectory(history, points)
    tables = {
        "statistics": trajectory.tail(1).drop(columns="step"),
        "trajectories": trajectory,
        "degrees": ff.degree_distribution(history),
    }
    return led_by(tables, **columns)


def led_by(tables: dict[str, pd.DataFrame], **columns: Any) -> dict[str, pd.DataFrame]:
    return {name: table.assign(**columns)[[*columns, *table]] for name, table in tables.items()}


def _summary(history: "ff.History", ties: str, holdout: float, large: int) -> dict[str, Any]:
    how, in_file = dict(history.reading["how"]), history.reading["rows"]
    rows_read = len(history) + int(dropped_rows(history).rows.sum())
    if rows_read != in_file:
        how["rows"] = f"{in_file:,} in the file, counted here once for each link that they make"
    return {
        "file_rows": in_file,
        "rows_read": rows_read,
        "rows_kept": len(history),
        "nodes": history.nodes,
        "links": history.links,
        "warmup_links": history.warmup,
        **history.operation_counts(),
        "tied_share": history.tied_share,
        "ties": ties,
        "directed": history.directed,
        "both_ways": history.both_ways,
        "holdout": usable_holdout(history, holdout),
        "attributes": ", ".join(history.attributes),
        "large": len(history) > large,
        "how": "; ".join(f"{label}: {text}" for label, text in how.items()),
    }
