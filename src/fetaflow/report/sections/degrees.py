"""The final degree distributions, real and grown, on logarithmic axes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from fetaflow.report.blocks import Block, Chart
from fetaflow.report.drawing import line_style, panels, to_svg
from fetaflow.report.grown import legend, real_and_grown
from fetaflow.report.looks import INK
from fetaflow.report.study import Study
from fetaflow.report.wording import percent

BINS_A_DECADE = 6
SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def blocks(study: Study) -> Iterator[Block]:
    real, runs = real_and_grown(study, "degrees")
    if real.empty or not real["degree"].any():
        return
    titles = ["Share of nodes with degree k", "Share of nodes with degree k or more"]
    figure, (exact, tail) = panels(titles, 2, 2.8, xlabel="degree k", legend=legend(study, runs))
    for run in runs:
        shares = _shares(run.rows)
        exact.plot(*binned(shares), markersize=4, linewidth=1.1, **line_style(run.look))
        tail.plot(*at_least(shares), markevery=[-1], **line_style(run.look))
    shares = _shares(real)
    exact.plot(*binned(shares), color=INK, linewidth=2.1, marker=".")
    tail.plot(*at_least(shares), color=INK, linewidth=2.1)
    for axes in (exact, tail):
        _log_log(axes)
    caption = (
        "A power law is a straight line on these axes. On the left, high degrees are averaged in bins; "
        "on the right nothing is, and the hubs show best."
    )
    if runs:
        caption += " A model's replicates are pooled, so its tail can reach lower than the real one."
    isolated = [("the real network", shares), *((run.name, _shares(run.rows)) for run in runs)]
    if hidden := [f"{percent(shares[0])} in {name}" for name, shares in isolated if shares[0] > 0]:
        caption += f" These axes cannot show isolated nodes: {', '.join(hidden)}."
    yield Chart("degrees", "Degree distributions of the final networks", caption, to_svg(figure))


def binned(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middles of logarithmic bins of degree, and the mean share for a degree in each.

    >>> middles, means = binned(np.array([0, 0.4, 0.2, 0.2, 0.1, 0.0, 0.1]))
    >>> middles.round(2).tolist(), means.round(2).tolist()
    ([1.0, 2.0, 3.46, 5.48], [0.4, 0.2, 0.15, 0.05])
    """
    count = int(np.log10(len(shares)) * BINS_A_DECADE) + 2
    edges = np.unique(np.round(10 ** (np.arange(count) / BINS_A_DECADE)).astype(int))
    means = np.histogram(np.arange(len(shares)), edges - 0.5, weights=shares)[0] / np.diff(edges)
    middles = np.sqrt(edges[:-1] * (edges[1:] - 1))
    return middles[means > 0], means[means > 0]


def at_least(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the curve "share of nodes with at least this degree", from degree 1.

    >>> [part.tolist() for part in at_least(np.array([0.25, 0.5, 0, 0, 0, 0.25]))]
    [[1, 2, 5], [0.75, 0.25, 0.25]]
    """
    degrees = np.flatnonzero(shares[1:] + shares[:-1]) + 1
    return degrees, shares[::-1].cumsum()[::-1][degrees]


def _shares(rows: pd.DataFrame) -> np.ndarray:
    counts = np.bincount(rows["degree"].to_numpy(int), rows["count"].to_numpy(float))
    return counts / counts.sum()


def _log_log(axes: Axes) -> None:
    axes.set(xscale="log", yscale="log")
    axes.set_xlim(0.8, max(axes.get_xlim()[1], 11))
    axes.set_ylim(min(axes.get_ylim()[0], 0.09), 1.4)
    # Plain text and no minor ticks: typeset powers and their hundred ticks would double the drawing time.
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_locator=LogLocator(numticks=7), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(
        lambda share, _: "1" if share == 1 else f"10{f'{np.log10(share):.0f}'.translate(SUPERSCRIPT)}"
    )
