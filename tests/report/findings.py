"""Made-up tables of a search, of fitness, of change over time and of evolution."""

import numpy as np
import pandas as pd
from report.made_up import GAINS, least, scores

HALF_LIVES = (10, 100, 1000, 10000)
CURVE = "curve({1: 0.5, 2: 0.75, 5: 1, 10: 1.25, 30: 1.5})"
TERMS = [f"recency({half_life}) * {CURVE}" for half_life in HALF_LIVES]
KEYS = ["new", "inner.first", "inner.second", "inner.second.3+", "inner.second.10+"]
WEIGHTS = (0.1, 0.2, 0.3, 0.4)
LONG_MODEL = "; ".join(
    f"{key}: "
    + " + ".join(f"{weight}*{term}" for weight, term in zip(np.roll(WEIGHTS, turn), TERMS, strict=True))
    for turn, key in enumerate(KEYS)
)


def table(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split()).assign(dataset="mail")


def searched():
    """The mixture fits the training links best, and the searched model predicts best."""
    tables = least(GAINS | {"searched": 6})
    tables["datasets"]["holdout"] = 0.2
    tables["scores"].loc[tables["scores"]["model"] == "searched", "formula"] = LONG_MODEL
    held_out = scores({"random": 1, "degree": 2, "mixture": 4, "searched": 5})
    return tables | {
        "holdout_scores": held_out.drop(columns="formula").assign(dataset="mail"),
        "comparisons": table(
            "model against ratio lower upper",
            ("searched", "degree", 2.5, 2.2, 2.9),
            ("mixture", "searched", 0.8, 0.7, 0.9),
        ),
        "mechanisms": table(
            "model mechanism ratio lower upper",
            ("searched", "recent activity", 4, 3, 5),
            ("searched", "degree", 1.25, 1.2, 1.3),
            ("searched", "age", 1.1, 0.9, 1.3),
        ),
        "candidates": table(
            "choice change numbers gain std_error accepted",
            ("new", "add recency", 2, 0.5, 0.1, True),
            ("new", "add age", 4, 0.01, 0.02, False),
        ),
        "parameters": table(
            "model operation term parameter estimate std_error lower upper note",
            *[
                ("searched", key, term, "weight", 0.25, 0.01, 0.23, 0.27, "")
                for key in KEYS
                for term in TERMS
            ],
        ),
        "calibration": table(
            "model operation measure low high observed expected",
            ("degree", "new", "degree", 1, 1, 60, 50),
            ("degree", "new", "degree", 2, 2, 40, 50),
            ("degree", "new", "recency", 1, 1, 100, 25),
            ("degree", "new", "recency", 5, 8, 0, 75),
        ),
        "attachment_curve": table(
            "operation low high weight lower upper",
            ("new", 0, 0, 1, 1, 1),
            ("new", 1, 2, 2, 1.5, 3),
            ("new", 3, 20, 9, 7, 12),
            ("new", 21, 50, 1e-12, np.nan, np.nan),
        ),
    }


def fitness(names):
    values = np.linspace(3, 0.5, len(names))
    nodes = {"node": names, "fitness": values, "lower": values / 2, "upper": values * 2, "times_chosen": 7}
    curve = table("degree weight", (0, 0.5), (1, 1), (100, 10))
    return {
        "fitness": pd.DataFrame(nodes).assign(dataset="mail", model="fitness"),
        "fitness_curve": curve.assign(model="fitness", exponent=0.5, strength=8.0),
    }


def changing(times=(1990, 2000, 2010), changes=1):
    """Two windows, and a change point at the middle time."""
    switch = times[1] or 500
    estimates = table(
        "operation term parameter estimate lower upper formula",
        ("new", "degree", "weight", 0.9, 0.8, 1.0, "degree + random"),
        ("new", "random", "weight", 0.1, 0.0, 0.2, "degree + random"),
    )
    spans = {"window": [0, 1], "first_change": [1, 400], "last_change": [700, 1100], "start": times[:2]}
    later = estimates.assign(operation=f"new from {switch}", estimate=0.5)
    return {
        "windows": pd.DataFrame(spans).merge(estimates, how="cross"),
        "change_points": table("formula time change deviance_saved", ("degree + random", switch, 501, 88.8))[
            :changes
        ],
        "periods": pd.concat([estimates, later][: changes + 1]),
    }


def evolved(final_ks, base="grown", variant="", hub=100, **columns):
    """A run for each KS distance of each rule. In its nth seed, n tenths of the nodes end isolated."""
    steps, degrees = [], []
    for deletion, distances in final_ks.items():
        for seed, ks in enumerate(distances):
            run = (base, deletion, variant, seed)
            steps += [(*run, 0, 0, 0, 100 + seed, 0, 3.0), (*run, 300, ks, seed / 10, hub, 0.9, 2.5)]
            degrees += [(*run, 0, 3, 99), (*run, 0, 100, 1)]
            degrees += [(*run, 300, 0, 10 * seed), (*run, 300, 3, 99 - 10 * seed), (*run, 300, hub, 1)]
    keys = "base deletion variant seed step"
    return {
        "evolution": table(f"{keys} ks isolated max_degree replaced tail_exponent", *steps).assign(
            dataset=base, **columns
        ),
        "evolution_degrees": table(f"{keys} degree count", *degrees).assign(dataset=base),
    }
