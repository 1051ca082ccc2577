"""How a formula's numbers move over time: estimates in windows, and change points."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes

from fetaflow.report.blocks import Block, Chart, Paragraph, Table
from fetaflow.report.clock import read_times, written
from fetaflow.report.drawing import Canvas, label, note_if_undefined, panels
from fetaflow.report.formulas import short_term
from fetaflow.report.looks import COLOURS, INK, Look
from fetaflow.report.study import Study
from fetaflow.report.wording import code, counted, fixed, listed

ESTIMATE = ["operation", "term", "parameter"]
WINDOW, PERIOD = Look(INK, "o"), Look(COLOURS[0])
MOST_PANELS = 8


def blocks(study: Study) -> Iterator[Block]:
    tables = [study[name] for name in ("windows", "change_points", "periods")]
    for place, formula in enumerate(
        dict.fromkeys(text for table in tables for text in table.get("formula", []))
    ):
        windows, points, periods = (
            table[table["formula"] == formula] if len(table) else table for table in tables
        )
        if len(points) or len(periods):
            yield Paragraph(_finding(formula, points))
        if len(windows):
            yield _chart(f"windows{place or ''}", formula, windows, points, periods)
        if len(points):
            yield _table(points)


def _named(formula: str) -> str:
    return "the searched rule" if formula == "searched" else code(formula)


def _finding(formula: str, points: pd.DataFrame) -> str:
    if points.empty:
        return Markup(
            "<strong>No change point</strong> was found in the numbers of {}. A gradual drift is none, and "
            "shows only in the windows."
        ).format(_named(formula))
    return Markup("The numbers of {} have <strong>{}</strong>, at {}.").format(
        _named(formula), counted(len(points), "change point"), listed(written(read_times(points["time"])[0]))
    )


def _table(points: pd.DataFrame) -> Table:
    rows = [
        {
            "When": when,
            "Time, for a formula's “from”": code(given) if given != when else "",
            "At change": fixed(row.change),
            "Deviance saved": fixed(row.deviance_saved, 1),
        }
        for row, when, given in zip(
            points.itertuples(),
            written(read_times(points["time"])[0]),
            points["time"].astype("str").str.removesuffix(".0"),
            strict=True,
        )
    ]
    caption = (
        "A change point must save more deviance than BIC charges for it, and fit better than a gradual "
        "drift does. A formula that misses a mechanism can still show one: read them beside the windows."
    )
    return Table("Change points", caption, rows, words={"When", "Time, for a formula's “from”"})


def _chart(
    name: str, formula: str, windows: pd.DataFrame, points: pd.DataFrame, periods: pd.DataFrame
) -> Chart:
    series = _series(windows)
    shown = dict(list(series.items())[:MOST_PANELS])
    caption = Markup(
        "The numbers of {} are fitted in windows that are equally long, each overlapping the next by half. "
        "Strokes are 95% intervals; an estimate on its boundary has none. Of two weights, the second is "
        "what the first leaves."
    ).format(_named(formula))
    if len(points):
        caption += " Dashed lines are change points."
    if len(shown) < len(series):
        caption += f" These are the first {len(shown)} of {len(series)} numbers in windows.csv."
    return Chart(
        name, "Estimates in moving windows", caption, partial(_figure, shown, windows, points, periods)
    )


def _figure(
    shown: dict, windows: pd.DataFrame, points: pd.DataFrame, periods: pd.DataFrame, ax: Canvas
) -> list[Axes]:
    starts = windows.drop_duplicates("window")
    times = read_times(starts["start"])[0]
    dated = times.notna().all()
    all_axes = panels(
        [
            f"{operation}: {parameter} of {label(short_term(term).removesuffix(' * curve(…)'), 22)}"
            for operation, term, parameter in shown
        ],
        min(len(shown), 2),
        1.7,
        ax=ax,
        xlabel="time, spaced by the count of changes" if dated else "changes so far",
        legend=[("a window", WINDOW), *[("a period between change points", PERIOD)] * (len(points) > 0)],
    )
    for axes, (key, rows) in zip(all_axes, shown.items(), strict=True):
        middle = (rows["first_change"] + rows["last_change"]).to_numpy(float) / 2
        axes.vlines(middle, rows["lower"], rows["upper"], color=INK, linewidth=0.9)
        axes.plot(middle, rows["estimate"].to_numpy(float), "o-", color=INK, markersize=4, linewidth=0.6)
        axes.set_xlim(windows["first_change"].min(), windows["last_change"].max())
        if len(points):
            _draw_periods(axes, key, points, periods)
        if dated:
            every = -(-len(starts) // 3)
            axes.set_xticks(starts["first_change"].to_numpy(float)[1::every], written(times)[1::every])
        note_if_undefined(axes)
    return all_axes


def _series(windows: pd.DataFrame) -> dict[tuple[str, ...], pd.DataFrame]:
    """Each number's rows, less the second of two weights."""
    series = dict(list(windows.groupby(ESTIMATE, sort=False)))
    for operation in windows["operation"].unique():
        if len(weights := [key for key in series if key[0] == operation and key[2] == "weight"]) == 2:
            del series[weights[1]]
    return series


def _draw_periods(axes: Axes, key: tuple[str, ...], points: pd.DataFrame, periods: pd.DataFrame) -> None:
    for change in points["change"]:
        axes.axvline(change, color=PERIOD.colour, linewidth=0.9, linestyle="--")
    if periods.empty:
        return
    named = periods["operation"].str.partition(" from ")
    own = (named[0] == key[0]) & (periods["term"] == key[1]) & (periods["parameter"] == key[2])
    first, last = axes.get_xlim()
    edges = np.r_[first, points["change"], last]
    for since, estimate in zip(named[2][own], periods["estimate"][own], strict=True):
        times = read_times(pd.Series([*points["time"], since or points["time"].iloc[0]]))[0]
        period = int((times.iloc[:-1] <= times.iloc[-1]).sum()) if since else 0
        axes.plot(edges[period : period + 2], [estimate] * 2, color=PERIOD.colour, linewidth=1.8, zorder=1.9)
