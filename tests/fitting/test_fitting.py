import numpy as np
import oracle
import pandas as pd
import pytest
import statsmodels.api as sm
from histories import random_history, table, with_attributes
from scipy.optimize import minimize
from statsmodels.tools.numdiff import approx_hess3

import fetaflow as ff
from fetaflow.fitting.fits import fit_split

MIXED = {"new": 2, "inner": 1}


def estimates(fit, operation):
    rows = fit.parameters[fit.parameters["operation"] == operation]
    return rows.set_index(["term", "parameter"])


@pytest.mark.parametrize(
    ("formula", "new", "inner", "delta", "singleton"),
    [
        ("pfp", 136673.896, 1491472.890, 0.001438, None),
        ("pfp + singleton", 136673.896, 1483570.481, 0.010618, 0.090287),
    ],
)
def test_routeviews_reaches_the_reference_optima(routeviews, formula, new, inner, delta, singleton):
    fit = ff.fit(routeviews, formula)
    assert fit.scores["deviance"][["new", "inner"]].tolist() == pytest.approx([new, inner], abs=0.01)
    assert estimates(fit, "new").estimate["pfp", "delta"] == pytest.approx(0.030069, abs=2e-6)
    assert estimates(fit, "inner").estimate["pfp", "delta"] == pytest.approx(delta, abs=2e-6)
    if singleton:
        assert estimates(fit, "inner").estimate["singleton", "weight"] == pytest.approx(singleton, abs=2e-6)
        assert estimates(fit, "new").loc[("singleton", "weight"), ["estimate", "note"]].tolist() == [
            0,
            "on the boundary",
        ]


@pytest.mark.parametrize("directed", [False, True])
def test_the_peak_and_its_errors_are_those_of_the_oracles_likelihood(directed):
    history = ff.grow(
        "0.6*degree**1.5 + 0.4*recency(4)", nodes=40, outer={"new": 1, "inner": 3}, directed=directed, seed=2
    )
    found = estimates(ff.fit(history, "degree**... + recency"), "inner")
    keys = [("degree**...", "weight"), ("degree**...", "exponent"), ("recency", "half_life")]

    def minus_log_likelihood(x):
        model = oracle.everywhere((x[0], oracle.power(x[1])), (1 - x[0], oracle.recency(x[2])))
        return -sum(oracle.log_probabilities(history, model)["inner"])

    peak = found.estimate[keys].to_numpy()
    best = minimize(minus_log_likelihood, [0.6, 1.5, 4], bounds=[(0.01, 0.99), (0, 4), (0.5, 100)])
    assert minus_log_likelihood(peak) <= best.fun + 1e-6
    errors = np.sqrt(np.diag(np.linalg.inv(approx_hess3(peak, minus_log_likelihood))))
    assert found.model_std_error[keys].tolist() == pytest.approx(errors, rel=2e-3)


@pytest.mark.parametrize(
    ("truth", "formula"),
    [
        ("degree", "curve({1: 1, 4: ..., 9: ...}) * recency(...)"),
        ("degree", "0.8*curve({1: 1, 4: ..., 9: ..., 30: ...}) + 0.2*random"),
        ("degree", "curve({1: 1, 4: ..., 9: ...}) * curve({1: 1, 6: ..., 30: ...})"),
        ("curve({1: 1, 3: 0.02, 4: 0.0001})", "curve({1: 1, 3: ..., 4: ...})"),  # far from the start
        ("degree**-1", "inverse(2, of=curve({1: 1, 4: ..., 6: ..., 1000: 20}))"),
    ],
)
def test_a_curves_peak_and_errors_are_those_of_the_numerical_derivatives(truth, formula):
    history = ff.grow(truth, nodes=1500, outer=MIXED, seed=0)
    found = estimates(ff.fit(history, formula), "inner")

    def half_deviance(logs):
        filled = formula.replace("...", "%r") % tuple(np.exp(logs).tolist())
        return ff.evaluate(history, filled).deviance["inner"] / 2

    peak = np.log(found.estimate.to_numpy())
    assert half_deviance(peak) <= minimize(half_deviance, peak, method="Powell").fun + 1e-5
    errors = np.sqrt(np.diag(np.linalg.inv(approx_hess3(peak, half_deviance, 1e-3))))
    assert (found.model_std_error / found.estimate).tolist() == pytest.approx(errors, rel=2e-3)


@pytest.mark.slow
def test_fits_of_200_grown_histories_recover_the_truth_and_their_intervals_cover_it():
    truth = {("new", "singleton", "weight"): 0.2, ("new", "pfp", "delta"): 0.05}
    truth |= {("inner", "singleton", "weight"): 0.1, ("inner", "pfp", "delta"): -0.05}
    model = {"new": "0.8*pfp(0.05) + 0.2*singleton", "inner": "0.9*pfp(-0.05) + 0.1*singleton"}
    tables = [
        ff.fit(
            ff.grow(model, nodes=1500, outer={"new": 1, "inner": 1}, seed=seed), "pfp + singleton"
        ).parameters
        for seed in range(200)
    ]
    for key, rows in pd.concat(tables).groupby(["operation", "term", "parameter"]):
        if key in truth:
            assert abs(rows.estimate.mean() - truth[key]) < 0.3 * rows.estimate.std()
            assert 0.90 <= ((rows.lower <= truth[key]) & (truth[key] <= rows.upper)).mean() <= 0.99


@pytest.mark.parametrize("operation", ["new", "inner"])
@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.DomainWarning")
def test_the_glm_equals_statsmodels_on_the_full_table_of_choices_by_nodes(operation):
    names = ["degree", "random", "doubleton"]
    fit = ff.fit(
        history := ff.grow("0.5*degree + 0.3*random + 0.2*doubleton", nodes=90, outer=MIXED, seed=1),
        " + ".join(names),
    )
    mixture = [(weight, oracle.RULES[str(term)]) for weight, term in fit.model.formulas[operation]]
    model, rows = oracle.everywhere(*mixture), []
    for state, kind, orders in oracle.walk(history):
        for order in orders if kind == operation else ():
            share = oracle.change_probability(model, state, [order]) / oracle.change_probability(
                model, state, orders
            )
            for _, chosen, among, chooser in order:
                laws = oracle.term_laws(mixture, state, among, chooser)
                rows += [[node == chosen, share, *(law[node] for law in laws)] for node in among]
    response, shares, *columns = np.array(rows).T
    family = sm.families.Poisson(sm.families.links.Identity())
    full = sm.GLM(response, np.transpose(columns), family, var_weights=shares)
    expected = full.fit(start_params=[0.4, 0.4, 0.2], method="newton", max_start_irls=0)
    found = fit.glm[fit.glm["operation"] == operation]
    assert found["term"].tolist() == names
    assert found["estimate"].tolist() == pytest.approx(expected.params, rel=1e-6)
    assert found["std_error"].tolist() == pytest.approx(expected.bse, rel=1e-6)
    assert found["p_value"].tolist() == pytest.approx(expected.pvalues, rel=1e-4)


def test_the_glm_shows_avoidance_and_names_what_it_cannot_estimate():
    history = ff.grow("degree**1.3", nodes=3000, outer={"new": 2}, seed=0)
    glm = ff.fit(history, {"new": "degree + random + singleton + pfp(0)"}).glm.set_index("term")
    assert glm.note["pfp(0)"] == "repeats earlier terms"
    assert glm.estimate["random"] < 0
    assert glm.p_value["random"] < 0.001


def test_terms_that_the_data_cannot_tell_apart_are_named():
    history = ff.grow("0.5*degree + 0.3*pfp(0.05) + 0.2*doubleton", nodes=5000, outer={"new": 2}, seed=0)
    notes = estimates(ff.fit(history, "degree + pfp + doubleton"), "new").note
    assert "not separable from pfp" in notes["degree", "weight"]
    assert notes["doubleton", "weight"] == ""


def test_given_numbers_stay_and_the_printed_fit_scores_the_same():
    history = ff.grow("degree", nodes=800, outer=MIXED, seed=0)
    fit = ff.fit(history, "0.1*doubleton + pfp + random")
    assert fit.model.formulas["inner"].weights[0] == 0.1
    again = ff.evaluate(history, str(fit.model))
    assert again["deviance"].tolist() == fit.scores["deviance"].tolist()
    assert (fit.scores["aic"] - again["deviance"]).tolist() == pytest.approx([4, 4, 8])
    assert str(fit.model.formulas["new"]) in fit.summary()


def test_first_and_second_choices_are_recovered_apart():
    truth = {
        "new": "degree",
        "first": "0.8*random + 0.2*degree",
        "second": "0.6*degree + 0.4*common_neighbours",
    }
    history = ff.grow(truth, nodes=4000, outer={"new": 1, "inner": 3}, seed=0)
    fit = ff.fit(
        history, {"new": "degree", "first": "random + degree", "second": "degree + common_neighbours"}
    )
    rows = fit.parameters
    assert (abs(rows.estimate - [0.8, 0.2, 0.6, 0.4]) < 4 * rows.std_error).all()


def test_planted_homophily_and_category_weights_are_recovered():
    land = np.random.default_rng(0).choice(["uk", "uk", "fr", "us"], 6000)
    truth = '0.4*degree*same("land") + 0.6*degree*category("land", {"uk": 1, "fr": 2, "us": 0.5})'
    history = ff.grow(truth, nodes=6000, outer={"new": 3}, attributes={"land": land}, seed=0)
    rows = ff.fit(history, 'degree*same("land") + degree*category("land")').parameters
    expected = rows.parameter.map({"weight of fr": 2, "weight of us": 0.5}).fillna(pd.Series([0.4, 0.6]))
    assert len(rows) == 4
    assert rows.lower[0] < 0.4 < rows.upper[0]
    assert (abs(rows.estimate - expected) < 4 * rows.std_error).all()


def test_an_operation_without_choices_takes_the_others_fit():
    fit = ff.fit(ff.grow("degree", nodes=500, outer={"new": 2}, seed=0), "pfp + random")
    assert fit.model.formulas["inner"] == fit.model.formulas["new"]
    assert set(fit.parameters["operation"]) == {"new"}


@pytest.mark.parametrize("shape", ["sparse", "islands", "star", "dense", "tree", "churn"])
@pytest.mark.filterwarnings("error")
def test_a_fit_of_an_awkward_history_beats_each_of_its_terms(shape):
    history, terms = (
        random_history(shape, 1),
        ["random", "degree", "pfp(-0.8)", "singleton", "doubleton", "triangle"],
    )
    fit = ff.fit(history, "random + degree + pfp + singleton + doubleton + triangle")
    assert (
        fit.scores.deviance["overall"]
        <= min(ff.evaluate(history, term).deviance["overall"] for term in terms) + 1e-3
    )
    assert len(fit.glm) >= len(terms)


def test_choices_that_no_term_can_make_leave_an_infinite_deviance():
    fit = ff.fit(ff.grow("degree", nodes=300, outer={"new": 1}, seed=0), "singleton + doubleton")
    assert fit.scores.deviance["new"] == np.inf
    assert fit.parameters.estimate.between(0.1, 0.9).all()


def test_a_holdout_is_scored_against_the_true_network_and_never_reaches_the_fit():
    history = with_attributes(ff.grow("degree", nodes=100, outer=MIXED, seed=0))
    fit, cut = (
        ff.fit(history, "curve + recency", holdout=0.25),
        len(history) - round(0.25 * (len(history) - history.warmup)),
    )
    assert fit.model == ff.fit(history.head(cut), "curve + recency").model
    later = ff.prepare(history.to_frame(), ties="file", warmup={"links": cut})
    pd.testing.assert_frame_equal(fit.holdout_scores, ff.evaluate(later, fit.model))


@pytest.mark.parametrize("holdout", [1, 0.001, -0.2, 20, "x"])
def test_a_holdout_that_cannot_work_is_refused(holdout):
    with pytest.raises(ValueError, match="holdout"):
        ff.fit(ff.prepare(table([(node, node // 2, node) for node in range(1, 30)])), "pfp", holdout=holdout)


def test_the_profile_is_the_deviance_with_the_weights_refitted():
    history = ff.grow("0.7*pfp(0.05) + 0.3*random", nodes=2000, outer={"new": 2}, seed=0)
    profile = ff.profile(history, "pfp + random", points=5)
    expected = [
        ff.fit(history, f"pfp({delta}) + random").scores.deviance["new"] for delta in profile["value"]
    ]
    assert profile["deviance"].tolist() == pytest.approx(expected, abs=0.01)
    assert profile["deviance"].argmin() == 2


def test_the_attachment_curve_follows_the_power_that_grew_the_network():
    curve = ff.attachment_curve(ff.grow("degree**0.7", nodes=20_000, outer={"new": 1}, seed=0))
    single = curve[curve.low == curve.high].iloc[1:]
    assert len(single) >= 1
    assert ((single.lower < single.low**0.7 * 1.02) & (single.low**0.7 < single.upper * 1.02)).all()
    assert ((curve.upper >= curve.low**0.7) & (curve.lower <= 1.02 * curve.high**0.7)).all()


def test_a_fit_stands_for_its_model_and_removals_can_be_fitted_alone():
    history = random_history("churn", 1)
    fit = ff.fit(history, {"remove": "degree + inverse"})
    assert ff.evaluate(history, fit).c0[["new", "inner"]].tolist() == pytest.approx([1, 1])
    assert fit.scores.deviance["remove"] == ff.evaluate(history, fit).deviance["remove"]


def test_a_profile_refits_the_other_shapes():
    history = ff.grow("degree**0.8 * age(200)", nodes=1000, outer={"new": 2}, seed=0)
    rows = ff.profile(history, "degree**... * age", points=5).query("parameter == 'half_life'")
    expected = [ff.fit(history, f"degree**... * age({own})").scores.deviance["new"] for own in rows["value"]]
    assert rows["deviance"].tolist() == pytest.approx(expected, abs=0.02)


@pytest.mark.slow
def test_the_interval_of_a_profile_with_two_shapes_covers_the_truth():
    covered = []
    for seed in range(100):
        history = ff.grow("degree**0.8 * rank(0.5)", nodes=600, outer={"new": 2}, seed=seed)
        fit = ff.fit(history, "degree**... * rank")
        at_truth = ff.profile(history, fit, values=[0.8])["deviance"][0]
        covered.append(at_truth - fit.scores.deviance["new"] < 3.84)
    assert 0.90 <= np.mean(covered) <= 0.99


def test_a_profile_is_infinite_where_a_value_rules_a_choice_out():
    history = ff.grow("linear_decay(0.002, floor=0)", nodes=1500, outer={"new": 2}, seed=0)
    rows = ff.profile(history, "linear_decay(..., floor=0)", values=[0.004, 0.0019])
    given = ff.evaluate(history, "linear_decay(0.0019, floor=0)").deviance["new"]
    assert rows["deviance"].tolist() == [np.inf, pytest.approx(given)]


@pytest.mark.parametrize(
    ("truth", "formula", "value"),
    [
        ("degree * linear_decay(0.0002, floor=0)", "degree * linear_decay(..., floor=0)", 0.0002),
        ("fading(0.2)", "fading", 0.2),
    ],
)
def test_choices_that_are_impossible_at_the_start_still_count(truth, formula, value, own_components):
    ff.component(
        "fading", lambda nodes, rate=10: (1 - rate * nodes.index.to_numpy() / 1000).clip(0), of="nodes"
    )
    fit = ff.fit(ff.grow(truth, nodes=8000, outer={"new": 2}, seed=0), formula)
    (row,) = fit.parameters.itertuples()
    assert fit.converged
    assert fit.scores.impossible["overall"] == 0
    assert abs(row.estimate - value) < 4 * row.std_error < 0.1 * value


@pytest.mark.parametrize("start", ["degree * age(0.5)", "degree * age(3)"])
def test_a_start_whose_decay_underflows_reaches_the_same_peak(start):
    history = ff.grow("degree * age(1000)", nodes=4000, outer={"new": 2}, seed=0)
    found = fit_split(ff.extract_choices(history), None, *map(ff.Model.parse, ("degree * age", start)))
    assert found.converged
    assert found.scores.deviance["new"] == pytest.approx(
        ff.fit(history, "degree * age").scores.deviance["new"], abs=0.1
    )


def test_in_degree_0_has_its_own_row_where_it_is_never_chosen():
    rng, rows = np.random.default_rng(0), [(1, 0, 0), (0, 1, 0)]
    for time, node in enumerate(range(2, 6000, 2), 1):  # a newcomer cites one that is cited, and a new one
        cited = rows[rng.integers(len(rows))][1]
        rows += [(node, cited, 2 * time), (node, node + 1, 2 * time + 1)]
    history = ff.prepare(table(rows), directed=True, ties="file")
    curve = ff.attachment_curve(history).query("operation == 'new'")
    assert curve.iloc[:2][["low", "high", "weight"]].to_numpy().tolist() == [[0, 0, 0], [1, 1, 1]]
    assert curve["weight"].iloc[2] == pytest.approx(2, rel=0.15)
    model = {"new": "in_curve * age(1e9)", "new.in": "random", "inner": "random"}
    assert ff.fit(history, model).parameters.estimate[0] == pytest.approx(2, rel=0.15)


def test_a_curve_gives_no_weight_to_isolated_nodes_that_are_never_chosen():
    start = ff.grow("degree", nodes=1500, outer={"new": 1}, seed=0)
    model = dict.fromkeys(("new", "first", "second"), "degree")
    history = ff.evolve(start, model, steps=1000, add=1, delete=1, deletion="uniform", seed=0)
    curve = ff.attachment_curve(history)
    assert curve.iloc[:2][["low", "high", "weight"]].to_numpy().tolist() == [[0, 0, 0], [1, 1, 1]]
    assert curve["weight"].iloc[2] == pytest.approx(2, rel=0.15)
