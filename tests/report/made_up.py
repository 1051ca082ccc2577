"""Made-up result tables whose right reading is plain arithmetic, and a reader for the page."""

import math
from html.parser import HTMLParser

import pandas as pd

REAL = {
    "nodes": 500, "links": 1100, "d1": 0.4, "d2": 0.2, "mean_square_degree": 80.0, "max_degree": 50,
    "assortativity": -0.2, "transitivity": 0.05, "mean_clustering": 0.1,
}  # fmt: skip
GAINS = {"random": 1.0, "degree": 3.0, "mixture": 7.5}
CHOICES = {"new": 400, "inner": 1200}
FORMULAS = {"new": "pfp(0.03)", "inner": "0.9*pfp(0.01) + 0.1*singleton"}
FORMULAS["overall"] = "new: {new}; inner: {inner}".format(**FORMULAS)
ESTIMATES = [
    ("new", "pfp", "delta", 0.03, 0.004),
    ("inner", "pfp", "weight", 0.9, 0.02),
    ("inner", "pfp", "delta", 0.01, 0.002),
    ("inner", "singleton", "weight", 0.1, 0.02),
]
PROVENANCE = {
    "experiment": "trial",
    "description": "A made-up study.",
    "config": "seed: 7\n",
    "inputs": {"mail": {"file": "mail.csv", "sha256": "ab" * 32}},
    "versions": {"fetaflow": "0.1.0"},
    "seed": 7,
    "credits": {"mail": "Made up for the tests."},
    "swept": [],
}


def scores(gains, choices=CHOICES, fitted=3):
    """Scores of models with the given c0, among 100 candidates a choice."""
    rows = []
    for model, c0 in gains.items():
        baseline = model in ("random", "degree")
        for operation, count in {**choices, "overall": sum(choices.values())}.items():
            null = -2 * count * math.log(c0) if c0 else math.inf
            deviance = 2 * count * math.log(100) + null
            rows.append(
                {
                    "model": model,
                    "operation": operation,
                    "formula": model if baseline else FORMULAS[operation],
                    "choices": count,
                    "deviance": deviance,
                    "null_deviance": null,
                    "c0": c0 if count else math.nan,
                    "aic": deviance + (0 if baseline else 2 * fitted),
                    "impossible": 0 if c0 else 12,
                }
            )
    return pd.DataFrame(rows)


def least(gains=GAINS, dataset="mail", **score_options):
    """The two tables that a report needs."""
    counts = {"rows_read": 1250, "rows_kept": 1100, "nodes": 500, "links": 1100, "warmup_links": 100}
    counts |= {"new": 400, "inner": 600, "pair": 0, "remove": 0}
    counts |= {"tied_share": 0.25, "ties": "shuffle", "how": "commas, with a header"}
    tables = {"datasets": pd.DataFrame([counts]), "scores": scores(gains, **score_options)}
    return {name: table.assign(dataset=dataset) for name, table in tables.items()}


def grown(scales, outers=("replay",)):
    """Final statistics: the real ones, times each replicate's scale."""
    rows = [{"model": "real", "outer": None, "replicate": None, **REAL}]
    rows += [
        {"model": model, "outer": outer, "replicate": index} | {name: REAL[name] * scale for name in REAL}
        for model, replicates in scales.items()
        for outer in outers
        for index, scale in enumerate(replicates)
    ]
    return pd.DataFrame(rows)


def everything(gains=GAINS, dataset="mail", replicates=3, outers=("replay",)):
    """Every table. The nth model's replicates are about n tenths too large."""
    scales = {
        model: [1 + (rank + 1) / 10 + (index - (replicates - 1) / 2) / 100 for index in range(replicates)]
        for rank, model in enumerate(gains)
    }
    statistics = grown(scales, outers)
    parameters = (
        pd.DataFrame(
            [(model, *row) for model in gains if model not in ("random", "degree") for row in ESTIMATES],
            columns=["model", "operation", "term", "parameter", "estimate", "std_error"],
        )
        .astype({"estimate": float, "std_error": float})
        .eval("lower = estimate - 1.96 * std_error\nupper = estimate + 1.96 * std_error")
        .assign(note="")
    )
    overall = scores(gains).query("operation == 'overall'").assign(term="", parameter="c0")
    moving = pd.concat([overall.rename(columns={"c0": "estimate"}), parameters])
    tables = {
        "dropped": pd.DataFrame([{"stage": "prepare", "reason": "repeated link", "rows": 150}]),
        "growth_curve": pd.DataFrame({"change": range(100, 1101, 50)}).eval(
            "time = 1990 + change / 50\nnodes = change * 5 // 11\nlinks = change\nwarmup = change <= 100"
        ),
        "parameters": parameters,
        "glm": parameters.query("parameter == 'weight'").assign(p_value=0.0001),
        "profiles": parameters.query("parameter == 'delta'")
        .merge(pd.DataFrame({"away": range(-5, 6)}), how="cross")
        .eval("value = estimate + away * std_error\ndeviance = 1000 + away ** 2"),
        "statistics": statistics,
        "trajectories": statistics.merge(pd.DataFrame({"step": range(5)}), how="cross"),
        "degrees": statistics.merge(pd.DataFrame({"degree": range(1, 30)}), how="cross").eval(
            "count = d1 * 2000 // degree ** 2 + 1"
        ),
        "tie_orders": moving.merge(pd.DataFrame({"tie_seed": [0, 1, 2]}), how="cross").eval(
            "value = estimate * (1 + tie_seed / 50)"
        ),
        "published": pd.DataFrame(
            [("degree", "new", "deviance", 2810.0), ("real", None, "d1", 0.41)],
            columns=["model", "operation", "measure", "value"],
        ),
    }
    return least(gains, dataset) | {name: table.assign(dataset=dataset) for name, table in tables.items()}


def joined(*studies):
    return {name: pd.concat([study[name] for study in studies]) for name in studies[0]}


class Page(HTMLParser):
    """A page's text, its elements, and its tables by title, as lists of {heading: cell}."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.tables, self._text, self._starts = [], {}, "", {}
        self.feed(html)
        self.text = " ".join(self._text.split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self._starts[tag] = len(self._text)
        self._text += " " if tag in ("small", "td", "th") else ""
        if tag == "tr":
            self._row = []

    def handle_data(self, data):
        self._text += "" if self.lasttag == "style" else data

    def handle_endtag(self, tag):
        content = " ".join(self._text[self._starts[tag] :].split())
        if tag == "h4":
            self._title, self._headings = content, None
        elif tag in ("td", "th"):
            self._row.append(content)
        elif tag == "tr" and self._headings is None:
            self._headings = self._row
        elif tag == "tr":
            rows = self.tables.setdefault(self._title, [])
            if len(self._row) < len(self._headings):  # the first cell spans rows
                self._row.insert(0, rows[-1][self._headings[0]])
            rows.append(dict(zip(self._headings, self._row, strict=True)))

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]
