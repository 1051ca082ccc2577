"""The estimates of goldfish and of brute force, on the Social Evolution calls and on CollegeMsg."""

import math

import pandas as pd
import pytest

import fetaflow as ff

RULES = {"directed": True, "acts": "link", "ties": "file", "repeats": "keep", "present": "always"}
SPELLINGS = {
    "relation(friend)": 'relation("friend")',
    "reverse of relation(friend)": 'reverse_relation("friend")',
    "same(floor)": 'same("floor")',
}


def history_of(data, shared_data):
    if data == "social-evolution":
        folder = shared_data / data
        tables = {"attributes": folder / "actors.csv", "relations": {"friend": folder / "friendship.csv"}}
        return ff.prepare(ff.read(folder / "calls.csv"), warmup={"links": 0}, **RULES, **tables)
    events = ff.read(shared_data / "out.opsahl-ucsocial")
    return ff.prepare(events[: 10_000 if "first" in data else None], warmup={"links": 0}, **RULES)


@pytest.mark.parametrize("number", range(1, 7))
@pytest.mark.slow
def test_the_reference_estimates_are_met(number, shared_data, reference):
    rows = pd.read_csv(reference / "event-estimates.csv").query("model == @number")
    history, effects = (
        history_of(rows.data.iloc[0], shared_data),
        [SPELLINGS.get(own, own) for own in rows.effect],
    )
    if effects[0] == "intercept":
        found = ff.fit(history, {"first": f"rate * exp({' + '.join(effects[1:])})", "second": "random"})
        log_likelihood = found.timing["log_likelihood"]
    else:
        found = ff.fit(history, {"first": "random", "second": f"exp({' + '.join(effects)})"})
        log_likelihood = -found.scores.deviance["inner"] / 2 + len(history) * math.log(history.nodes)
    assert found.converged
    assert found.parameters.estimate.tolist() == pytest.approx(rows.estimate.tolist(), abs=1e-4)
    assert found.parameters.model_std_error.tolist() == pytest.approx(rows.std_error.tolist(), abs=1e-4)
    assert log_likelihood == pytest.approx(rows.log_likelihood.iloc[0], abs=0.01)
