"""The shipped studies of effects of the pair, each from its config alone."""

import re
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from pipeline.running import computed

QUICK = ["growth=none", "tie_orders=0"]


def write_places_and_links(power, nodes=300, links=2500):
    """Anyone may link, and picks a stranger with weight (1 + km) ** power."""
    rng = np.random.default_rng(0)
    latitude, longitude = rng.uniform(40, 55, nodes), rng.uniform(-5, 25, nodes)
    north, east = np.radians([latitude, longitude])
    points = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    weights = (1 + 6371 * np.arccos((points @ points.T).clip(-1, 1))) ** power * (1 - np.eye(nodes))
    rows = []
    for time in range(links):
        there = min(nodes, 20 + time // 3)
        source = there - 1 if time % 3 == 0 and there < nodes else rng.integers(there)
        target = rng.choice(there, p=weights[source, :there] / weights[source, :there].sum())
        weights[source, target] = weights[target, source] = 0
        rows.append((f"n{source}", f"n{target}", time))
    pd.DataFrame(rows, columns=["source", "target", "time"]).to_csv("links.csv", index=False)
    names = [f"n{node}" for node in range(nodes)]
    pd.DataFrame({"name": names, "latitude": latitude, "longitude": longitude}).to_csv(
        "places.csv", index=False
    )


@pytest.mark.parametrize("power", [-1.5, 0])
@pytest.mark.slow
def test_distance_matters_as_much_as_it_does(here, power):
    write_places_and_links(power)
    found = computed("attributes=places.csv", *QUICK, experiment="distance", file="links.csv")
    nearby = found["parameters"].query("model == 'nearby' and std_error < inf")
    truth = np.where(nearby.parameter.str.contains("distance"), power, 0)
    assert len(nearby) == 5  # a newcomer shares no neighbour
    assert (abs(nearby.estimate - truth) < 3.5 * nearby.std_error).all()
    assert (found["contrasts"].lower.item() > 1) == (power != 0)


@pytest.mark.slow
def test_social_evolution_gives_the_reference_estimates(here, shared_data, reference):
    found = computed(f"data_folders=[{shared_data}]", *QUICK, experiment="social_evolution", file=None)
    expected = pd.read_csv(reference / "event-estimates.csv").query("data == 'social-evolution'")
    ours = found["parameters"].query("model != 'timed' or operation == 'inner.first'")
    assert ours.estimate.tolist() == pytest.approx(expected.estimate.tolist(), abs=1e-4)
    assert ours.model_std_error.tolist() == pytest.approx(expected.std_error.tolist(), abs=1e-4)


def test_the_answer_names_the_effects_that_may_be_chance(here):
    write_places_and_links(-1.5, nodes=100, links=600)
    computed("attributes=places.csv", *QUICK, experiment="distance", file="links.csv", report=True)
    [entry] = here.rglob("write_report-*.zip")
    with ZipFile(entry) as files:
        [page] = (files.read(name).decode() for name in files.namelist() if name.endswith("report.html"))
    [doubts] = re.findall(r"includes no effect at all for (.*?)\.\s*</p>", page)
    assert "log1p(degree)" in doubts
    assert "distance" not in doubts
