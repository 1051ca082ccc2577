"""Growth in which a few nodes take nearly all the weight, and so come to be linked to most of the rest."""

from functools import partial

from measuring import row, seconds

import fetaflow as ff

MODELS = ("activity(100, 1.5)", 'degree * attribute("fitness")**3')


def runaway():
    settings = {"outer": {"new": 2, "inner": 2}, "attributes": {"fitness": "lognormal"}, "seed": 0}
    for model in MODELS:
        fewer = None
        for links in (10**5, 10**6, 10**7):
            took = seconds(partial(ff.grow, model, nodes=links // 4, **settings), 3 if links < 10**7 else 1)
            note = f", {took / fewer:.1f}x {links // 10:,}" if fewer else ""
            row(f"grow {links:,} links, `{model}`", took, note=note)
            fewer = took
