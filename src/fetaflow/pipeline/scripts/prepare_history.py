"""Events to a history, with an account of every row."""

import pandas as pd

import fetaflow as ff
from fetaflow.pipeline import cache


def run(events: str, rules: dict) -> cache.Result:
    history = ff.prepare(cache.load(events), **rules)
    dropped = dropped_rows(history)
    how, in_file = dict(history.reading["how"]), history.reading["rows"]
    rows_read = len(history) + int(dropped.rows.sum())
    if rows_read != in_file:
        how["rows"] = f"{in_file:,} in the file, counted here once for each link that they make"
    summary = {
        "file_rows": in_file,
        "rows_read": rows_read,
        "rows_kept": len(history),
        "nodes": history.nodes,
        "links": history.links,
        "warmup_links": history.warmup,
        **history.operation_counts(),
        "tied_share": history.tied_share,
        "ties": rules["ties"],
        "how": "; ".join(f"{label}: {text}" for label, text in how.items()),
    }
    tables = {"datasets": pd.DataFrame([summary]), "dropped": dropped, "growth_curve": history.growth_curve()}
    return cache.Result(history, tables)


def dropped_rows(history: "ff.History") -> pd.DataFrame:
    stages = {"read": history.reading["dropped"], "prepare": history.dropped}
    rows = [(stage, reason, n) for stage, counts in stages.items() for reason, n in counts.items() if n]
    return pd.DataFrame(rows, columns=["stage", "reason", "rows"])
