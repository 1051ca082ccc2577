"""The network's size over time, with the warm-up marked."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from fetaflow.report.blocks import Block, Chart
from fetaflow.report.drawing import panels, to_svg
from fetaflow.report.looks import INK, MUTED, Look
from fetaflow.report.study import Study
from fetaflow.report.wording import counted

WARMUP, SCORED = Look("#a9b0b9"), Look(INK)


def blocks(study: Study) -> Iterator[Block]:
    curve = study["growth_curve"]
    if curve.empty:
        return
    clock, xlabel = _clock(curve)
    warm = int(curve["warmup"].sum())
    last = max(warm - 1, 0)
    figure, both = panels(["Nodes", "Links"], 2, 2.1, left=0.8, gap=0.85, xlabel=xlabel)
    for axes, column in zip(both, ["nodes", "links"], strict=True):
        size = curve[column].to_numpy(float)
        axes.plot(clock[last:], size[last:], color=SCORED.colour, linewidth=1.8)
        if warm:
            axes.axvspan(clock[0], clock[last], color=WARMUP.colour, alpha=0.25, linewidth=0)
            axes.plot(clock[:warm], size[:warm], color=WARMUP.colour, linewidth=1.8)
            axes.plot(clock[last], size[last], "o", color=INK, clip_on=False)
            axes.axvline(clock[last], color=MUTED, linewidth=0.8, linestyle="--")
            axes.text(
                clock[last],
                0.98,
                " warm-up ends ",
                color=MUTED,
                va="top",
                ha="left" if clock[last] - clock[0] < clock[-1] - clock[last] else "right",
                transform=axes.get_xaxis_transform(),
            )
        axes.set_ylim(0, max(size.max(), 1) * 1.1)
        if xlabel == "date":
            locator = AutoDateLocator(minticks=3, maxticks=7)
            axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    caption = (
        f"The warm-up ({counted(study.counts['warmup_links'], 'link')}, in grey) is taken as given; "
        "only what follows it is scored. A jump at the start is often the data catching up with a network "
        "that was already there, and belongs in the warm-up."
    )
    yield Chart("growth", "How the network grew", caption, to_svg(figure))


def _clock(curve: pd.DataFrame) -> tuple[np.ndarray, str]:
    """The horizontal axis and its name: time where it passes, else the count of changes."""
    times = curve["time"]
    if times.isna().any() or times.nunique() < 2:
        return curve["change"].to_numpy(float), "changes so far"
    # One table holds every dataset's times, so numbers may come as text.
    numbers = pd.to_numeric(times.astype("str"), errors="coerce")
    if numbers.notna().all():
        return numbers.to_numpy(float), "time, in the file's unit"
    return pd.to_datetime(times, format="ISO8601").to_numpy(), "date"
