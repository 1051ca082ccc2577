"""The real network alone: its counts, statistics, pace, and attachment by degree."""

from typing import Any

import pandas as pd

import fetaflow as ff
from fetaflow.fitting.exponents import attachment_exponents
from fetaflow.history.merging import MANY_MERGED, merged_share
from fetaflow.likelihood import Choices
from fetaflow.pipeline import cache
from fetaflow.pipeline.scripts.prepare_history import dropped_rows
from fetaflow.pipeline.splitting import Holdout, usable_split
from fetaflow.statistics.pace import pace

FEWEST_FOR_CURVE = 20


def run(
    history: str, holdout: Holdout, points: int, ties: str, large: int, direction_given: bool = False
) -> cache.Result:
    real = cache.load(history)
    training, held_out, share = usable_split(real, holdout)
    count = added_choices(training, held_out)
    del training, held_out
    tables = measure(real, points, model="real", outer="", replicate=0)
    tables["datasets"] = pd.DataFrame(
        [_summary(real, ties, share, large) | {"direction_given": direction_given}]
    )
    tables["pace"] = pace(real)
    if count:
        tables["exponents"] = attachment_exponents(real)
    if len(real) <= large and count >= FEWEST_FOR_CURVE:
        tables["attachment_curve"] = ff.attachment_curve(real)
    return cache.Result(tables=tables)


def added_choices(*sides: Choices | None) -> int:
    """The choices that add links."""
    return sum(side.count - side.sets["remove"].choices for side in sides if side)


def measure(history: ff.History, points: int, **columns: Any) -> dict[str, pd.DataFrame]:
    trajectory = ff.trajectory(history, points)
    tables = {
        "statistics": trajectory.tail(1).drop(columns="step"),
        "trajectories": trajectory,
        "degrees": ff.degree_distribution(history),
    }
    return led_by(tables, **columns)


def led_by(tables: dict[str, pd.DataFrame], **columns: Any) -> dict[str, pd.DataFrame]:
    return {name: table.assign(**columns)[[*columns, *table]] for name, table in tables.items()}


def stacked(pieces: list[dict[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    names = dict.fromkeys(name for piece in pieces for name in piece)
    return {name: pd.concat([piece[name] for piece in pieces if name in piece]) for name in names}


def _summary(history: ff.History, ties: str, holdout: float, large: int) -> dict[str, Any]:
    how, in_file = dict(history.reading.get("how", {})), history.reading.get("rows", history.rows_read)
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
        "acts_merge": merged_share(history) > MANY_MERGED,
        "directed": history.directed,
        "acts": history.acts,
        "modes": history.modes,
        "repeats": history.repeats,
        "row_order": history.time is None,
        "both_ways": history.both_ways,
        "holdout": holdout,
        "attributes": ", ".join(history.attributes),
        "large": len(history) > large,
        "how": "; ".join(f"{label}: {text}" for label, text in how.items()),
    }
