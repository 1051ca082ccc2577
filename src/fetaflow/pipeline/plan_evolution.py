"""The jobs that evolve networks: one for each base, variant and batch of seeds."""

from dataclasses import replace
from typing import NamedTuple

from fetaflow.pipeline.inputs import Inputs
from fetaflow.pipeline.jobs import Scope, batches, derived_seeds
from fetaflow.pipeline.schema import Settings

DISTRIBUTIONS = ("uniform", "exponential", "lognormal")  # any other fitness is a file
_BYTES_A_LINK = 20  # in a text file, which is what resources are reckoned by


class Prepared(NamedTuple):
    scope: Scope
    history: str


def add_evolution(scope: Scope, settings: Settings, datasets: dict[str, Prepared], files: Inputs) -> None:
    assert settings.evolution
    for base, variant, run in settings.evolution.runs(list(datasets)):
        start = run.pop("dataset", None)
        inputs = {"history": datasets[start].history} if start else {}
        if run.get("fitness", "uniform").lower() not in DISTRIBUTIONS:
            source = {
                "path": run["fitness"],
                "expects": f"Give a file, or one of: {', '.join(DISTRIBUTIONS)}.",
            }
            run["fitness"] = files.find(f"{base} fitness", source, settings).place
        if isinstance(target := run.get("target"), str):
            del run["target"]
            if target in datasets:
                inputs["target_history"] = datasets[target].history
            else:
                run["target_file"] = files.find(f"{base} target", {"path": target}, settings).place

        columns = scope.columns | {"dataset": start or base, "base": base, "variant": variant}
        changes = run["steps"] * (run["add"] + run["delete"] + run["arrivals"] * run["links"])
        megabytes = (changes + (0 if start else run["nodes"] * run["links"])) * _BYTES_A_LINK / 1e6
        megabytes += datasets[start].scope.megabytes if start else 0
        export = settings.export and {"names": list(columns.values())[1:], "format": settings.export}
        within = replace(scope, columns=columns, megabytes=megabytes)
        for seeds in batches(derived_seeds(settings.seed, "evolution", run.pop("seeds"))):
            entry = within.add(
                "evolve_networks", "Evolving", inputs, run | {"seeds": seeds, "export": export}
            )
            if export:
                scope.plan.exports.append(entry)
