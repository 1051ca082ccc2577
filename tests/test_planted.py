"""Worlds with one planted rule, in plain NumPy. Their times are then coarsened, as real data's are."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import fetaflow as ff

ACTS, FOUNDERS = 4000, 30


class World:
    def __init__(self, rule, seed):
        self.rule, self.rng = rule, np.random.default_rng(seed)
        self.neighbours = [set() for _ in range(FOUNDERS)]
        self.degree, self.rows = np.zeros(FOUNDERS + 3 * ACTS), []
        for node in range(FOUNDERS):
            self.link(node, (node + 1) % FOUNDERS, 0)

    def newcomer(self):
        self.neighbours.append(set())
        return len(self.neighbours) - 1

    def link(self, one, other, act):
        self.rows.append((one, other, act))
        if other not in self.neighbours[one]:
            self.neighbours[one].add(other)
            self.neighbours[other].add(one)
            self.degree[[one, other]] += 1

    def pick(self, existing, choosers, but):
        weights = np.ones(existing)
        if self.rule == "degree":
            weights = np.sqrt(self.degree[:existing])
        elif self.rule == "age":
            weights = 2 ** ((np.arange(existing) - existing) / 800)
        elif self.rng.random() < 0.5:
            ends = [far for own in choosers for near in self.neighbours[own] for far in self.neighbours[near]]
            if ends := [end for end in ends if end not in but and end < existing]:
                return ends[self.rng.integers(len(ends))]
        weights[[node for node in but if node < existing]] = 0
        sums = weights.cumsum()
        return int(sums.searchsorted(self.rng.random() * sums[-1]))

    def send(self, act, is_new):
        existing = len(self.neighbours)
        source = self.newcomer() if is_new else self.pick(existing, [], [])
        for _ in range(self.rng.integers(1, 6)):
            self.link(source, self.pick(existing, [source], {source, *self.neighbours[source]}), act)

    def citations(self, act):
        self.send(act, True)

    def mail(self, act):
        self.send(act, self.rng.random() < 0.4)

    def teams(self, act):
        existing, team = len(self.neighbours), []
        for _ in range(self.rng.integers(1, 5)):
            team.append(self.pick(existing, team, team))
        team += [self.newcomer() for _ in range(self.rng.integers(len(team) == 1, 2))]
        for one, other in combinations(team, 2):
            self.link(one, other, act)


@cache
def grown(kind, rule, seed):
    world = World(rule, seed)
    for act in range(1, ACTS + 1):
        getattr(world, kind)(act)
    return pd.DataFrame(world.rows, columns=["source", "target", "time"])


def planted(kind, rule, periods, seed=0, ids=False):
    events = grown(kind, rule, seed)
    if ids or kind == "teams":
        events = events.assign(group=np.where(events.time > 0, events.time, -1 - events.index))
    return ff.prepare(events.assign(time=-(-events.time * periods // ACTS)))


KINDS, PERIODS = ["citations", "mail", "teams"], [ACTS, 20, 5]


@pytest.mark.parametrize("periods", PERIODS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_exponent_is_recovered(kind, periods):
    found = ff.fit(planted(kind, "degree", periods, ids=kind == "mail"), "degree**...").parameters
    assert found.estimate.sub(0.5).abs().max() < 0.06


@pytest.mark.parametrize("periods", PERIODS)
def test_that_of_recipients_needs_no_message_ids(periods):
    """That of senders does: two mails in one period can't be told from one."""
    model = {"new": "degree**...", "first": "degree**0.5", "second": "degree**..."}
    assert ff.fit(planted("mail", "degree", periods), model).parameters.estimate.sub(0.5).abs().max() < 0.06


@pytest.mark.parametrize(
    ("periods", "ids"), [(ACTS, False), (100, False), (20, False), (5, False), (5, True)]
)
def test_that_of_senders_has_no_interval_where_many_mails_are_merged(periods, ids):
    model = {"new": "degree**0.5", "first": "degree**...", "second": "degree**0.5"}
    found = ff.fit(planted("mail", "degree", periods, ids=ids), model).parameters.iloc[0]
    if ids or periods >= 100:
        assert found.lower < found.upper
    else:
        assert np.isnan([found.lower, found.upper]).all()
        assert found.note.startswith("biased")


@pytest.mark.parametrize("periods", PERIODS)
@pytest.mark.parametrize("rule", ["degree", "age", "closure"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_mechanism_is_found(kind, rule, periods):
    mechanisms = ff.search(planted(kind, rule, periods), holdout=0.2).mechanisms
    named = {"closure": "shared neighbours"}.get(rule, rule)
    assert mechanisms.query("lower > 1.01").mechanism.tolist() == [named]
