from collections import defaultdict

import numpy as np
import oracle
import pytest
from fitting.fitness_worlds import world
from histories import SHAPES, random_history

import fetaflow as ff
from fetaflow.fitting.fitness_factors import KNOTS
from fetaflow.fitting.fitness_spells import Spells, spell_exposures
from fetaflow.fitting.frailty import Frailty, Prior, _Round
from fetaflow.likelihood.kernels.exposure import exposures


def bianconi_barabasi(nodes, seed, degree="degree", **settings):
    model = f'{degree} * attribute("fitness")'
    return ff.grow(
        model, nodes=nodes, attributes={"fitness": "uniform"}, seed=seed, **{"outer": {"new": 3}} | settings
    )


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_exposure_counts_just_the_choices_that_a_node_was_open_to(shape, directed):
    history = random_history(shape, 2, directed)
    choices, rng = ff.extract_choices(history), np.random.default_rng(0)
    rates, scored, expected = np.zeros((4, len(history))), np.zeros(len(history), bool), defaultdict(float)
    for state, operation, orders in oracle.walk(history):
        if operation != "remove" and not state.mirrored:
            scored[state.row] = True
            by_slot = [choice for same_place in zip(*orders, strict=True) for choice in same_place]
            for slot, (_, _, among, _) in enumerate(by_slot):
                rates[slot, state.row] = rng.random()
                for node in among:
                    expected[node] += rates[slot, state.row]
    ended, last = exposures(choices.changes, choices.oriented_links, scored, rates)
    total = last + np.bincount(np.r_[history.source, history.target], ended.ravel())
    assert total.tolist() == pytest.approx([expected[name] for name in history.names], abs=1e-9)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_late_spell_keeps_its_exposure_where_the_rates_fall_steeply(shape, directed):
    history = random_history(shape, 2, directed)
    spells, rates = Spells(ff.extract_choices(history)), np.zeros((4, len(history)))
    nodes = history.names[np.repeat(np.arange(history.nodes), spells.counts)]
    expected = np.zeros(len(nodes))
    for state, _, orders in oracle.walk(history):
        if spells.scored[state.row]:
            is_open = (spells.start <= state.row) & (state.row < spells.stop)
            by_slot = [choice for same_place in zip(*orders, strict=True) for choice in same_place]
            for slot, (_, _, among, _) in enumerate(by_slot):
                rates[slot, state.row] = 0.1**state.row
                expected += rates[slot, state.row] * (is_open & nodes.isin(among))
    scale = 0.1**spells.start  # of the rates that a spell can meet
    assert (spell_exposures(spells, rates) / scale).tolist() == pytest.approx(expected / scale, abs=1e-6)


def test_the_compiled_slopes_are_sums_over_each_spells_rows():
    history = bianconi_barabasi(60, 0, outer={"new": 2, "inner": 2})
    problem = Frailty(ff.extract_choices(history), None)
    found, spells = _Round(problem, problem.start, Prior(4.0)), problem.spells
    hats = [np.interp(np.linspace(0, 1, len(history)), KNOTS, hat) for hat in np.eye(len(KNOTS))]
    clock = np.c_[*hats, history.ticks / history.ticks[-1]]
    expected = np.zeros_like(found.curvature.slopes)
    for spell, node in enumerate(np.repeat(np.arange(history.nodes), spells.counts)):
        rows, degree = slice(spells.start[spell], spells.stop[spell]), spells.degree[spell]
        if found.rates[rows].any():
            by_time = np.average(clock[rows], axis=0, weights=found.rates[rows])
            expected[node] += (
                found.exposed[spell] * np.r_[found.by_degree[degree], found.by_node[node], by_time]
            )
    np.testing.assert_allclose(found.curvature.slopes, expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_fitness_and_the_exponent_are_recovered(seed):
    history = bianconi_barabasi(10_000, seed)
    fit = ff.fit_fitness(history)
    estimated = fit.fitness.set_index("node")["fitness"][history.names[:1000]]
    assert np.corrcoef(estimated, history.attributes["fitness"][:1000])[0, 1] >= 0.78
    assert fit.exponent == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("degree", "directed"), [("degree**0.6", False), ("in_degree_plus(1)**0.6", True)])
def test_a_lower_exponent_is_recovered_with_inner_links(degree, directed):
    history = bianconi_barabasi(5000, 0, degree, outer={"new": 2, "inner": 2}, directed=directed)
    assert ff.fit_fitness(history).exponent == pytest.approx(0.6, abs=0.1)


def test_fitness_is_shrunk_away_where_there_is_none():
    assert ff.fit_fitness(ff.grow("degree", nodes=5000, outer={"new": 3}, seed=0)).strength >= 64


def test_unseen_nodes_get_the_priors_mean_and_the_fit_can_be_grown():
    history = bianconi_barabasi(3000, 0)
    fit = ff.fit_fitness(history, holdout=0.2)
    assert (fit.fitness.set_index("node")["fitness"][history.names[-500:]] == 1).all()
    assert fit.holdout_scores.c0["overall"] > ff.fit(history, "pfp", holdout=0.2).holdout_scores.c0["overall"]
    assert fit.history.warmup == history.warmup
    assert ff.grow(fit.model, like=fit.history, seed=0).links == history.links


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["ageing", "quick ageing", "rising", "steps", "falling"])
def test_age_and_arrival_are_not_taken_for_fitness(name, seed):
    fit = ff.fit_fitness(world(name, 6000, seed))
    assert fit.exponent == pytest.approx(1, abs=0.15)
    assert (fit.fitness["lower"] > 1).sum() <= 6
    assert np.isfinite(fit.exponent_interval).all()


@pytest.mark.parametrize(
    ("name", "exponent"), [("ageing fitness", 1), ("rising fitness", 0.5), ("ageing", 0.5)]
)
def test_the_exponent_is_found_beside_fitness_and_age(name, exponent):
    assert ff.fit_fitness(world(name, 10_000, 0, exponent)).exponent == pytest.approx(exponent, abs=0.15)


def test_the_interval_covers_and_is_not_needlessly_wide():
    fits = [ff.fit_fitness(world(name, 2000, seed)) for name in ("ageing", "fitness") for seed in range(10)]
    lower, upper = np.transpose([fit.exponent_interval for fit in fits])
    assert np.sum((lower < 1) & (upper > 1)) >= 17
    assert np.median(upper - lower) < 0.3


def test_a_small_history_is_said_not_to_be_separable():
    small, large = (ff.fit_fitness(world("ageing", nodes, 0)) for nodes in (150, 6000))
    assert (small.separable, large.separable) == (False, True)
    assert "not separable" in small.summary()
    assert "not separable" not in large.summary()


def test_an_unconverged_exponent_has_no_interval(monkeypatch):
    monkeypatch.setattr("fetaflow.fitting.frailty._MOST_ROUNDS", 1)
    fit = ff.fit_fitness(world("rising", 2000, 0))
    assert np.isnan(fit.exponent_interval).all()
    assert not fit.separable


@pytest.mark.parametrize("formula", ["age", "degree**... * age", "degree * age"])
def test_a_formulas_numbers_are_fitted(formula):
    fit = ff.fit_fitness(world("quick ageing", 3000, 0), formula=formula)
    (age,) = (factor for factor in fit.model.formulas["new"].terms[0].factors if factor.name == "age")
    assert age.arguments[0] == pytest.approx(30, rel=0.1)
    assert fit.exponent == pytest.approx(1, abs=0.15)


def test_without_fitness_a_formula_is_fitted_as_fit_does():
    history = world("rising", 2000, 0)
    history = history.with_attributes({"side": {name: "ab"[name % 2] for name in history.names}})
    formula = 'degree**... * rank * category("side")'
    joint, plain = ff.fit_fitness(history, strength=1e7, formula=formula), ff.fit(history, formula)
    assert joint.scores.deviance["new"] == pytest.approx(plain.scores.deviance["new"], abs=0.05)
    exponent = plain.parameters.iloc[0]
    assert joint.exponent == pytest.approx(exponent["estimate"], abs=1e-3)
    error = exponent.get("model_std_error", exponent["std_error"])
    assert np.diff(joint.exponent_interval)[0] == pytest.approx(2 * 1.96 * error, rel=0.05)


@pytest.mark.parametrize("formula", ["age + rank", "common_neighbours", "recency", "singleton", "agee", 3])
def test_a_formula_that_cannot_be_fitted_is_refused(formula):
    with pytest.raises(ff.FetaflowError):
        ff.fit_fitness(world("plain", 200, 0), formula=formula)


def test_nothing_held_out_reaches_the_fit_and_its_model_scores_and_grows():
    history = world("ageing fitness", 2000, 0)
    fit = ff.fit_fitness(history, 0.2)
    alone = ff.fit_fitness(history.head(len(fit.training.history)))
    assert (fit.model, fit.exponent_interval) == (alone.model, alone.exponent_interval)
    assert "age(" in str(fit.model)
    assert ff.evaluate(fit.history, fit.model).deviance["overall"] == pytest.approx(
        fit.scores.deviance["overall"] + fit.holdout_scores.deviance["overall"]
    )
    assert ff.grow(fit.model, like=fit.history, seed=0).links == history.links
