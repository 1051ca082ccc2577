"""What evolution did to a network."""

from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.optimize import minimize_scalar
lazy from scipy.special import zeta

from fetaflow.compiled.arrays import Array
from fetaflow.compiled.events import Event
from fetaflow.compiled.link_keys import link_keys
from fetaflow.errors import whole_number
from fetaflow.history import History
from fetaflow.progress import shows_progress
from fetaflow.statistics.misses import ks_distance

from .targets import DegreeGoal

_FEWEST_IN_TAIL = 50
_MOST_CUTOFFS = 30


@shows_progress("Measuring")
def evolution_statistics(evolved: History, points: int = 10, target: Any = None) -> pd.DataFrame:
    """A verdict at step 0, which is the start, and after `points` even stretches of steps.

    `ks` is the Kolmogorov-Smirnov distance from the starting degree distribution, degree 0 included, and
    `ks_target` that from `target`, if given. `isolated` is a share of the nodes, and `replaced` the share of
    the starting links that are gone. `tail_exponent` is a power law's, by maximum likelihood on the degrees
    from `tail_start` up; it does not say that the tail is a power law.

    Parameters
    ----------
    evolved : a history that `evolve` made. Any other has only step 0, which is the whole of it.
    points : how many verdicts to give after the first.
    target : a degree distribution, in any form that `evolve` takes.
    """
    steps = np.unique(
        np.linspace(0, evolved.steps, whole_number("points", points, 1) + 1).round().astype(int)
    )
    first = evolved.at_step(0)
    start_counts = np.bincount(first.degrees())
    # Each later change to a starting link, so that any step's losses are a sum.
    later = slice(len(first), None)
    changed = link_keys(evolved.source[later], evolved.target[later], evolved.directed)
    original = pd.Index(changed).isin(link_keys(*first.final_links(), evolved.directed))
    lost = np.r_[0, np.cumsum(np.where(evolved.operation[later] == Event.REMOVAL, 1, -1) * original)]
    rows = []
    for step in steps:
        network = evolved.at_step(step)
        counts = np.bincount(network.degrees())
        row = {
            "step": step,
            "nodes": network.nodes,
            "links": network.links,
            "ks": ks_distance(counts, start_counts),
        }
        if target is not None:
            row["ks_target"] = ks_distance(counts, np.bincount(DegreeGoal.of(target).degrees(network.nodes)))
        exponent, cutoff = tail_exponent(counts)
        rows.append(
            row
            | {
                "isolated": counts[0] / network.nodes,
                "max_degree": len(counts) - 1,
                "replaced": lost[len(network) - len(first)] / max(first.links, 1),
                "tail_exponent": exponent,
                "tail_start": cutoff,
            }
        )
    return pd.DataFrame(rows)


def tail_exponent(counts: Array) -> tuple[float, float]:
    """A discrete power law's exponent, and the degree from which it fits best by the KS distance."""
    degrees = np.flatnonzero(counts[1:]) + 1
    at_least = np.cumsum(counts[degrees][::-1])[::-1]
    usable = np.count_nonzero(at_least[:-1] >= _FEWEST_IN_TAIL)
    if not usable:
        return np.nan, np.nan
    fits = []
    for first in np.unique(np.geomspace(1, usable, _MOST_CUTOFFS).round().astype(int) - 1):
        tail, cutoff = degrees[first:], degrees[first]
        mean_log = counts[tail] @ np.log(tail) / at_least[first]
        exponent = minimize_scalar(
            lambda a, cutoff=cutoff, mean_log=mean_log: np.log(zeta(a, cutoff)) + a * mean_log,
            bounds=(1.001, 30),
        ).x
        misfit = np.abs(
            zeta(exponent, tail) / zeta(exponent, cutoff) - at_least[first:] / at_least[first]
        ).max()
        fits.append((misfit, float(exponent), float(cutoff)))
    return min(fits)[1:]
