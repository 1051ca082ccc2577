"""Worlds in which every existing node is drawn uniformly, so that the only right answer is "no rule".

They are written in plain NumPy, and share no code with the package.
"""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pipeline.running import computed

import fetaflow as ff
from fetaflow.report import plain_answers


def links(rows, header=("source", "target", "time")):
    return pd.DataFrame(rows, columns=list(header))


def citations(rng):
    """Papers cite some known and some unseen works, and are dated by year."""
    rows, nodes = [], 20
    for paper in range(1200):
        known, unseen = rng.choice(nodes, rng.integers(1, 6), replace=False), rng.integers(3)
        rows += [
            (nodes, cited, 1990 + paper // 60) for cited in [*known, *range(nodes + 1, nodes + 1 + unseen)]
        ]
        nodes += 1 + unseen
    return links([(0, old, 1989) for old in range(1, 20)] + rows)


def cited_first(rng):
    return citations(rng).rename(columns={"source": "target", "target": "source"})


def teams(rng, per_time=1):
    """Teams of known and new authors, of very uneven sizes."""
    rows, nodes = [(";".join(map(str, range(30))), 0)], 30
    for paper in range(1200):
        known, new = rng.choice(nodes, min(rng.geometric(0.4), 20), replace=False), rng.integers(1, 3)
        rows.append((";".join(map(str, [*known, *range(nodes, nodes + new)])), 1 + paper // per_time))
        nodes += new
    return links(rows, ("authors", "time"))


def mail(rng, per_time=1):
    """Mails with one to six recipients, in a firm that grows."""
    rows, staff = [(0, other, 0) for other in range(1, 100)], 100
    for sent in range(1500):
        sender, *recipients = rng.choice(staff, rng.integers(2, 8), replace=False)
        if rng.random() < 0.3:
            sender, staff = staff, staff + 1
        rows += [(sender, recipient, 1 + sent // per_time) for recipient in recipients]
    return links(rows)


def purchases(rng):
    """Users and items, each numbered from 0."""
    rows, known = [(0, 0, 0)], np.ones(2, int)
    for time in range(1, 5000):
        is_new = rng.random(2) < (0.25, 0.1)
        rows.append((*np.where(is_new, known, rng.integers(known)), time))
        known += is_new
    return links(rows, ("user", "item", "time"))


WORLDS = {
    "citations": (citations, ["directed=true"]),
    "undirected citations": (citations, []),
    "cited, citing": (cited_first, ["directed=true"]),
    "teams": (teams, ["kind=groups"]),
    "teams by year": (lambda rng: teams(rng, 60), ["kind=groups"]),
    "mail": (mail, ["directed=true"]),
    "mail by day": (lambda rng: mail(rng, 15), ["directed=true"]),
    "users and items": (purchases, []),
}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
@pytest.mark.parametrize("name", WORLDS)
def test_no_rule_is_found(tmp_path, monkeypatch, name, seed):
    monkeypatch.chdir(tmp_path)
    world, settings = WORLDS[name]
    world(np.random.default_rng(seed)).to_csv("edges.csv", index=False)
    # What is switched off has no part in the answer.
    tables = computed(*settings, "growth=none", "tie_orders=0", "changes=null", "large=0")
    assert tables["holdout_scores"].query("model == 'searched' and operation == 'overall'").c0.item() <= 1.03
    assert tables["placebo"].query("operation == 'overall'").c0.max() <= 1.03
    assert plain_answers(tables, [])[0].startswith("edges: No rule was found.")


def test_rows_sorted_by_name_are_no_history():
    ends = np.sort(np.random.default_rng(0).integers(500, size=(2000, 2)))
    with pytest.raises(ff.FetaflowError, match="row_order"):
        ff.prepare(links(sorted(ends.tolist()), ("source", "target")))


@pytest.mark.parametrize(("count", "directed"), [(400, False), (2000, False), (2000, True)])
def test_adjacency_lists_are_no_history_whatever_the_names(count, directed):
    names = dict(enumerate(np.random.default_rng(0).permutation(500)))
    graph = nx.relabel_nodes(nx.gnm_random_graph(500, count, seed=0, directed=directed), names)
    with pytest.raises(ff.FetaflowError, match="row_order"):
        ff.prepare(nx.to_pandas_edgelist(graph))
    assert ff.prepare(graph, directed=directed).warmup == count


def test_reference_lists_in_order_of_time_need_no_times():
    rng = np.random.default_rng(0)
    names, events = rng.permutation(5000), citations(rng)
    assert (
        ff.prepare(pd.DataFrame({end: names[events[end]] for end in ("source", "target")})).acts == "source"
    )
