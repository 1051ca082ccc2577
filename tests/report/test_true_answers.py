"""Each sentence of the answer, on histories made in plain NumPy, whose truth is known."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pipeline.running import computed
from report.made_up import least

import fetaflow as ff
from fetaflow.fitting.exponents import attachment_exponents
from fetaflow.report.answer import answer
from fetaflow.report.rule_words import rule_sentences
from fetaflow.report.study import split_studies

START = pd.Timestamp("2020-01-01")


class World:
    """One link in each tick. `logs` has the truth's log-likelihood ratio for each newcomer's choice."""

    def __init__(self, seed=0):
        self.rng, self.rows, self.logs = np.random.default_rng(seed), [], []
        self.neighbours = [set(), set()]
        self.degree, self.last = np.zeros((2, 10_000))
        self.link(0, 1)

    @property
    def nodes(self):
        return len(self.neighbours)

    def link(self, one, other):
        self.rows.append((one, other, len(self.rows)))
        self.neighbours[one].add(other)
        self.neighbours[other].add(one)
        self.degree[[one, other]] += 1
        self.last[[one, other]] = len(self.rows)

    def pick(self, *terms):
        chances = sum(share * weights[: self.nodes] / weights[: self.nodes].sum() for share, weights in terms)
        chosen = self.rng.choice(self.nodes, p=chances)
        self.logs.append(np.log(chances[chosen] * self.nodes))
        return chosen

    def arrive(self, *terms):
        chosen = self.pick(*terms)
        self.neighbours.append(set())
        self.link(self.nodes - 1, chosen)

    def close(self, share):
        """A uniform node picks a neighbour's neighbour, or else any stranger."""
        one = self.rng.integers(self.nodes)
        barred = {one, *self.neighbours[one]}
        ends = [far for near in self.neighbours[one] for far in self.neighbours[near] if far not in barred]
        if not ends or self.rng.random() >= share:
            ends = list(set(range(self.nodes)) - barred)
        if ends:
            self.link(one, self.rng.choice(ends))

    def events(self, tick=None):
        events = pd.DataFrame(self.rows, columns=["source", "target", "time"])
        return events.assign(time=START + events.time * pd.Timedelta(tick)) if tick else events


def answered(events, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    events.to_csv("edges.csv", index=False)
    settings = "models=[searched]", "growth=none", "tie_orders=0", "changes=null", "dataset.repeats=drop"
    found = answer(*split_studies(computed(*settings), []))
    return " ".join([str(found), *(text.striptags() for text in found.findings)])


def numbers(pattern, text):
    """Those that stand where the pattern has #."""
    found = re.search(re.escape(pattern).replace(r"\#", "(\N{MINUS SIGN}?[\\d.,]*\\d)"), text)
    assert found, text
    return [float(own.replace(",", "").replace("\N{MINUS SIGN}", "-")) for own in found.groups()]


def test_who_is_chosen_how_often_and_on_what_time_scale(tmp_path, monkeypatch):
    world = World()
    for _ in range(2000):
        world.arrive((0.6, world.degree), (0.4, 0.5 ** ((len(world.rows) - world.last) / 20)))
        world.close(0.2)
    events = world.events("1h")
    text = answered(pd.concat([events, events[: len(events) // 3]]), tmp_path, monkeypatch)
    rule = "A newcomer's partner is chosen by degree (#%) or by recency (#%; half-life # hours)."
    assert numbers(rule, text) == pytest.approx([60, 40, 20], abs=4)
    rule = "each end is chosen at random (#%) or by shared neighbours, closing a triangle (#%; at random for "
    assert numbers(rule + "the first end).", text) == pytest.approx([80, 20], abs=3)
    rows = len(events) + len(events) // 3
    assert f"Of the file's {rows:,} rows, 75% were scored; 25% were dropped (repeated link)." in text
    assert numbers("the same search reaches # times", text) == pytest.approx([1], abs=0.02)
    assert "Not shown to matter" not in text
    assert re.search("What matters most in searched is .* Next come ", text)


def test_the_exponent_and_the_gain(tmp_path, monkeypatch):
    world = World()
    for _ in range(3000):
        world.arrive((1, world.degree**0.7))
    text = answered(world.events(), tmp_path, monkeypatch)
    assert numbers("A newcomer's partner is chosen by degree to the power #. On", text) == pytest.approx(
        [0.7], abs=0.06
    )
    _, lower, upper = numbers("allowed for, is # (95% interval # to #) for newcomers' links.", text)
    assert 0.55 < lower < 0.7 < upper < 0.85
    gain = np.exp(np.mean(world.logs[-600:]))
    assert numbers("makes an observed choice # times as likely", text) == pytest.approx([gain], abs=0.015)
    lost = 100 * (1 - 1 / gain)
    assert numbers("is degree: without it, an observed choice is #% less", text) == pytest.approx(
        [lost], abs=1.5
    )
    assert "full model" not in text


def test_with_nothing_to_find_the_exponent_is_zero(tmp_path, monkeypatch):
    world = World()
    for _ in range(800):
        world.arrive((1, np.ones(world.nodes)))
        world.close(0)
    text = answered(world.events("1min"), tmp_path, monkeypatch)
    assert text.startswith("No rule was found.")
    assert "is chosen" not in text
    found = numbers(
        "# (95% interval # to #) for newcomers' links and # (# to #) for both ends of links", text
    )
    assert found[1] < 0 < found[2]
    assert found[4] < 0 < found[5]
    assert numbers("against # times in the placebo", text) == pytest.approx([1], abs=0.03)


@pytest.fixture(scope="module")
def young():
    """A newcomer in every second tick, who picks by youth: a half-life of 30 arrivals is 60 ticks."""
    world = World()
    for _ in range(1500):
        world.arrive((1, 0.5 ** (np.arange(world.nodes)[::-1] / 30)))
        world.close(0)
    return world.events()


@pytest.mark.parametrize(
    ("clock", "words", "expected"),
    [
        (lambda tick: START + tick * pd.Timedelta("1min"), "# minutes", 60),
        (lambda tick: 1_600_000_000_000 + tick * 7_200_000, "# days", 5),
        (lambda tick: tick * 10, "# time units", 600),
        (lambda tick: 1900 + tick // 20, "# years", 3),
        (lambda tick: START + tick // 500 * pd.Timedelta("1D"), "under # day", 1),
        (lambda tick: np.nan, "# arrivals", 30),
    ],
)
def test_a_half_life_is_told_on_the_files_own_clock(young, clock, words, expected):
    events = young.assign(time=clock(young.time)).dropna(axis=1)
    history = ff.prepare(events, ties="file", acts="link", row_order=True)
    text = ff.fit(history, {"new": "age", "inner": "random"}).in_words()
    assert numbers(f"is chosen by youth (half-life {words}).", text) == pytest.approx([expected], rel=0.1)


def test_sources_and_targets_are_not_mixed_up():
    rng, rows, received = np.random.default_rng(0), {}, np.ones(300)
    while len(rows) < 3000:
        source, target = rng.integers(300), rng.choice(300, p=received / received.sum())
        if source != target and (source, target) not in rows:
            rows[source, target], received[target] = len(rows), received[target] + 1
    events = pd.DataFrame(
        [(*link, time) for link, time in rows.items()], columns=["source", "target", "time"]
    )
    history = ff.prepare(events, directed=True, warmup={"links": 1500})
    either = "random + in_degree_plus(1)"
    fit = ff.fit(history, {"new": "random", "first": either, "second": either})
    assert re.search(r"the source is chosen at random[^;]*; its target, by in-degree plus 1", fit.in_words())
    inner = attachment_exponents(history).set_index("operation").loc["inner.second"]
    assert inner.lower < 1 < inner.upper
    assert inner.of == "in-degree + 1"


def reference_lists(power):
    """Papers cite by this power of degree. Every third one was cited before it is dated, so has one link."""
    rng, degree = np.random.default_rng(0), np.r_[np.full(30, 2.0), np.zeros(1001)]
    rows = [(old, (old + 1) % 30, 0) for old in range(30)]
    for paper in range(30, 1030):
        weights = degree[:paper] ** power
        weights[paper - 1] *= paper % 3 != 1
        cited = list(rng.choice(paper, rng.integers(1, 6), False, weights / weights.sum()))
        cited += [paper + 1] * (paper % 3 == 0)
        rows += [(paper, other, paper) for other in cited]
        degree[cited] += 1
        degree[paper] += len(cited)
    return pd.DataFrame(rows, columns=["source", "target", "time"])


@pytest.mark.parametrize("power", [0, 1])
def test_who_cites_is_no_part_of_the_exponent_of_who_is_cited(power):
    found = attachment_exponents(ff.prepare(reference_lists(power)))
    assert found.operation.tolist() == ["new", "inner.second"]
    assert (abs(found.exponent - power) < found.upper - found.lower).all()


def test_uniform_references_have_a_flat_attachment_curve():
    curve = ff.attachment_curve(ff.prepare(reference_lists(0))).query("operation == 'inner' and high < 12")
    assert curve.weight.between(0.5, 2).all()


def test_an_undirected_history_without_a_lone_link_can_be_fitted():
    events = reference_lists(1)
    events = events[events.groupby("time").source.transform("size") > 1]
    fit = ff.fit(ff.prepare(events), {"new": "degree", "first": "random", "second": "degree**..."})
    assert fit.parameters.estimate.item() == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("mails_a_day", "warned"), [(1, False), (40, True)])
def test_times_too_coarse_to_count_the_mails_are_told(tmp_path, monkeypatch, mails_a_day, warned):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    mails = enumerate(rng.choice(60, 4, replace=False) for _ in range(200))
    rows = [(sender, other, mail // mails_a_day) for mail, (sender, *others) in mails for other in others]
    pd.DataFrame(rows, columns=["source", "target", "time"]).to_csv("edges.csv", index=False)
    tables = computed("directed=true", "repeats=drop", "models=[degree]", "growth=none", "tie_orders=0")
    assert ("times are too coarse" in str(answer(split_studies(tables, [])[0]))) == warned


def test_teams_are_told_as_teams_and_any_term_gets_words():
    rng = np.random.default_rng(0)
    teams = [rng.choice(10 + paper, 3, replace=False) for paper in range(150)]
    rows = [(*pair, paper, paper) for paper, team in enumerate(teams) for pair in combinations(team, 2)]
    history = ff.prepare(pd.DataFrame(rows, columns=["source", "target", "time", "group"]))
    ff.component("odd", lambda degree: 1.0 + degree % 2)
    model = {"new": "odd", "first": "rank(0.5)", "second": "0.7*partner + 0.3*random"}
    assert ff.fit(history, model).in_words() == (
        "A team's only existing member is chosen by degree as in odd. Where a team has several existing "
        "members, the first is chosen by the node itself as in rank(0.5); each of the others, by being a "
        "partner already (70%) or at random (30%)."
    )


def messages(weights, count=4000, nodes=40):
    """One a minute, from a uniform sender. `weights` gets, for every node, the messages that it has sent to
    the sender, and the minutes since the sender last wrote to it."""
    rng, rows = np.random.default_rng(0), []
    sent, last = np.zeros((nodes, nodes)), np.full((nodes, nodes), -np.inf)
    for minute in range(count):
        source = rng.integers(nodes)
        chances = weights(sent[:, source], minute - last[source], np.arange(nodes) != source)
        target = rng.choice(nodes, p=chances / chances.sum())
        sent[source, target], last[source, target] = sent[source, target] + 1, minute
        rows.append((source, target, START + pd.Timedelta(minutes=minute)))
    events = pd.DataFrame(rows, columns=["source", "target", "time"])
    return ff.prepare(events, directed=True, repeats="keep", present="always")


def test_effects_inside_exp_are_told_as_odds():
    def weights(received, since, others):
        """Four times the odds for a partner, and one and a half for each doubling of 1 + its messages."""
        return others * 4.0 ** np.isfinite(since) * 1.5 ** np.log2(1 + received)

    model = {"first": "random", "second": "exp(partner + log1p(reciprocal_count))"}
    text = ff.fit(messages(weights), model).in_words().replace("\N{MULTIPLICATION SIGN}", "x")
    rule = "with odds x# for being a partner already and x# per doubling of 1 + its events to the chooser."
    assert numbers(f"its target, {rule}", text) == pytest.approx([4, 1.5], rel=0.12)


def test_many_effects_are_told_by_their_mechanisms():
    effects = "partner + partner_count + partner*in_degree + in_degree + log1p(in_degree) + in_recency(20)"
    history = messages(lambda received, since, others: others * 4.0 ** np.isfinite(since))
    text = ff.fit(history, {"first": "random", "second": f"exp({effects})"}).in_words()
    assert "its target, by old partners, degree and recent activity, in 6 effects" in text


@pytest.mark.parametrize("half_life", ["...", '"... hours"'])
def test_a_pairs_half_life_is_told_alike_in_changes_and_in_time(half_life):
    def weights(received, since, others):
        pull = 0.5 ** (since / 180)
        return 0.3 * others / others.sum() + 0.7 * pull / (pull.sum() or 1)

    model = {"first": "random", "second": f"random + partner_recency({half_life})"}
    rule = "its target, by the recency of the chooser's last event to it (#%; half-life # hours) or at random"
    assert numbers(rule, ff.fit(messages(weights), model).in_words()) == pytest.approx([70, 3], rel=0.1)


def test_a_choice_that_the_rule_leaves_out_is_not_called_random():
    (study,) = split_studies(least(), [])
    rule = ff.Model.parse({"new": "random", "first": "random", "second": "degree"})
    full = rule.with_formulas({"new": ff.Model.parse("recency(5)").formulas["new"]})
    assert [own.striptags() for own in rule_sentences(study, rule, ["new", "inner"], full)] == [
        "A newcomer's partner is chosen in a way that only the full model tells.",
        "Between existing nodes, the first end is chosen at random; the other, by degree.",
    ]


def test_many_ways_of_closing_a_triangle_are_told_as_one():
    (study,) = split_studies(least(), [])
    model = "0.4*in_degree + 0.25*common_neighbours * degree + 0.15*cycle + 0.1*common_sender + 0.1*random"
    (text,) = rule_sentences(study, ff.Model.parse({"new": model}), ["new"])
    assert text.striptags() == (
        "A newcomer's partner is chosen by shared neighbours, closing a triangle in one of 3 ways (50%; at "
        "random for its first link), by in-degree (40%) or at random (10%)."
    )


def test_the_rule_of_a_log_of_events_is_its_truth():
    def weights(received, since, others):
        return others * 4.0 ** np.isfinite(since) * (1 + received) ** 0.6

    rule = ff.search(messages(weights, 3000, 60)).rule.model
    assert str(rule.formulas["inner.first"]) == "random"
    ((_, term),) = rule.formulas["inner.second"]
    found = {str(effect): coefficient for coefficient, effect in term.features}
    assert found == pytest.approx({"partner": np.log(4), "log1p(reciprocal_count)": 0.6}, rel=0.15)
