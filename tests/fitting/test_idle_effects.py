"""Effects in `exp(...)` whose size the data can't tell."""

import numpy as np
import pandas as pd
import pytest

import fetaflow as ff


@pytest.fixture(scope="module")
def calls():
    """Random calls among 30 people. The 5 who are `away` make calls, and get none."""
    rng = np.random.default_rng(0)
    ends = rng.integers([0, 5], 30, size=(800, 2))
    nodes = pd.DataFrame({"node": range(30), "three": 3.0, "million": 1e6, "size": rng.random(30)})
    nodes = nodes.assign(away=nodes.node.lt(5) * 1.0, double=2 * nodes["size"], tiny=nodes["size"] / 1e4)
    events = pd.DataFrame({"source": ends[:, 0], "target": ends[:, 1], "time": range(800)})
    return ff.prepare(events, directed=True, repeats="keep", present="always", attributes=nodes)


def fitted(calls, effects):
    fit = ff.fit(calls, {"first": "random", "second": f"exp({effects})"})
    return fit, fit.parameters.set_index("parameter")


@pytest.mark.parametrize("effect", ['attribute("three")', 'attribute("million")', "chooser(degree)"])
def test_an_effect_that_never_varies_is_not_identifiable(calls, effect):
    fit, found = fitted(calls, f"partner + {effect}")
    assert found.estimate[effect] == 0
    assert found.loc[effect, ["lower", "upper", "odds_lower", "odds_upper"]].isna().all()
    assert found.note[effect].startswith("not identifiable")
    assert "per unit" not in fit.in_words()
    assert "not identifiable" in fit.in_words()
    columns = ["estimate", "model_std_error"]
    alone = fitted(calls, "partner")[1]
    assert found.loc["partner", columns].tolist() == pytest.approx(
        alone.loc["partner", columns].tolist(), 1e-3
    )


def test_an_effect_that_is_never_chosen_has_a_sign_and_no_interval(calls):
    away = fitted(calls, 'partner + attribute("away")')[1].loc['attribute("away")']
    assert away.estimate < -5
    assert np.isnan([away.lower, away.upper]).all()
    assert away.note.startswith("no finite estimate")


def test_effects_in_proportion_have_no_interval(calls):
    fit, found = fitted(calls, 'attribute("size") + attribute("double")')
    assert found[["lower", "upper"]].isna().all(axis=None)
    assert fit.in_words().count("not determined by the data") == 2


def test_an_effect_in_small_units_keeps_its_interval(calls):
    size, tiny = (fitted(calls, f'attribute("{name}")')[1].iloc[0] for name in ("size", "tiny"))
    assert tiny.upper == pytest.approx(1e4 * size.upper, rel=0.01)
