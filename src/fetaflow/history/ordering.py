"""Putting events in one definite order, as the changes of a simple graph."""

import numpy as np
import pandas as pd

from fetaflow.engine.codes import Array
from fetaflow.engine.ties import sequence_arrivals

from .rows import Rows, hash_names


def order_as_simple_graph(rows: Rows, seed: int | None) -> None:
    """Sort by time and drop what changes nothing. Ties are shuffled by the seed, or left in the file's order."""
    rows.last_seen = None
    if rows.time is not None and (rows.time[1:] < rows.time[:-1]).any():
        rows.take(np.argsort(rows.time, kind="stable"))
    if seed is None or rows.time is None or (rows.time[1:] != rows.time[:-1]).all():
        _drop_idle_changes(rows)
        return
    # Hashes of names, not places, so that neither the rows' order nor any later row has a say.
    node_hash = _mix(hash_names(rows.names), np.random.SeedSequence(seed).generate_state(1, np.uint64))
    rows.take(_sorted_by(_runs(rows.time), _mix(node_hash[rows.source], ~node_hash[rows.target])))
    if rows.group is not None:
        lone = _mix(node_hash[rows.source], ~node_hash[rows.target])
        rows.group = np.where(rows.group == 0, lone, _mix(rows.group, np.uint64(seed % 2**64)))
        rows.take(_sorted_by(_runs(rows.time), rows.group))
    if rows.removes is not None:
        _put_reversals_last(rows)
    _drop_idle_changes(rows)
    _keep_arrivals_together(rows, node_hash)


def _mix(one: Array, other: Array | np.uint64) -> Array:
    return pd.util.hash_array(pd.util.hash_array(one) ^ other)


def _runs(*columns: Array | None) -> Array:
    """Number the runs of rows that are equal in every column."""
    starts = np.logical_or.reduce([column[1:] != column[:-1] for column in columns if column is not None])
    return np.r_[0, np.cumsum(starts)]


def _sorted_by(run: Array, hashes: Array) -> Array:
    """The stable order by run, then by hash."""
    key = (run.astype(np.uint64) << np.uint64(32)) | (hashes >> np.uint64(32))
    order = np.argsort(key)
    # The quick sort is not stable and saw half of each hash: settle the rows that it took as equal.
    same = key[order[1:]] == key[order[:-1]]
    places = np.flatnonzero(np.r_[False, same] | np.r_[same, False])
    equal = np.sort(order[places])
    order[places] = equal[np.lexsort((hashes[equal], run[equal]))]
    return order


def _drop_idle_changes(rows: Rows) -> None:
    keys = rows.keys()
    if rows.removes is None:
        link = pd.factorize(keys)[0]
        is_first = np.r_[True, link[1:] > np.maximum.accumulate(link)[:-1]]
        if not is_first.all():
            turned = link[rows.source != rows.source[is_first][link]]
            rows.both_ways = float(np.count_nonzero(np.bincount(turned)) / is_first.sum())
        rows.keep(is_first, "repeated link")
        return
    absent = pd.Series(rows.removes).groupby(keys, sort=False).shift(fill_value=True).to_numpy()
    repeated, missing = ~absent & ~rows.removes, absent & rows.removes
    rows.keep(~repeated, "repeated link")
    rows.keep(~missing[~repeated], "removal of a link that is not there")
    if not rows.removes.any():
        rows.removes = None


def _put_reversals_last(rows: Rows) -> None:
    """A link both added and removed at one time ends as it began: the change that restores it comes last."""
    assert rows.removes is not None
    run, keys, removes = _runs(rows.time), rows.keys(), pd.Series(rows.removes)
    share = removes.groupby([run, keys], sort=False).transform("mean")
    both = (share > 0) & (share < 1)
    if both.any():
        was_absent = share.mask(both).groupby(keys, sort=False).ffill().fillna(1) == 1
        restores = (both & (removes == was_absent)).to_numpy()
        rows.group = np.where(
            restores, np.iinfo(np.uint64).max, np.uint64(0) if rows.group is None else rows.group
        )
        rows.take(np.lexsort((restores, run)))


def _keep_arrivals_together(rows: Rows, node_hash: Array) -> None:
    """Within each tie, or each group of it, shuffle lone changes and whole arrivals."""
    source, target, tie = rows.source, rows.target, _runs(rows.time, rows.group)
    first_tie = np.full(len(node_hash), len(rows))
    np.minimum.at(first_tie, source, tie)
    np.minimum.at(first_tie, target, tie)
    arriving = np.maximum(first_tie[source], first_tie[target]) == tie
    arrivals, lone = np.flatnonzero(arriving), np.flatnonzero(~arriving)
    sequence, leader = sequence_arrivals(
        source[arrivals], target[arrivals], tie[arrivals], first_tie, np.argsort(node_hash).astype(np.int32)
    )
    order = np.r_[arrivals[sequence], lone]
    place = np.r_[node_hash[leader], _mix(node_hash[source[lone]], ~node_hash[target[lone]])]
    rows.take(order[_sorted_by(tie[order], place)])
