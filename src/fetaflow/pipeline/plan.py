"""From an experiment to the settings and the key of each job."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from fetaflow.pipeline import cache
from fetaflow.pipeline.code_keys import EVERYTHING, code_key, versions
from fetaflow.pipeline.experiment import Experiment, Point
from fetaflow.pipeline.inputs import Inputs, find_node_dates, find_side_tables
from fetaflow.pipeline.jobs import Plan, Scope, batches, cell, derived_seeds
from fetaflow.pipeline.model_specs import SEARCHED, alternatives, rule_for
from fetaflow.pipeline.plan_evolution import add_evolution
from fetaflow.pipeline.repeats import has_many_repeats
from fetaflow.pipeline.schema import Dataset, Preparation, Settings
from fetaflow.pipeline.side_tables import SideTables, contents_of, paths_of
from fetaflow.pipeline.sources import Located, checksum
from fetaflow.questions import all_events

USUAL_REPLICATES = 5
# The baseline `degree`. With direction it adds 1, or no node could gain its first link in or out.
_SOURCE, _TARGET = "out_degree_plus(1)", "in_degree_plus(1)"
_NEWCOMERS = {"new": _TARGET, "new.in": _SOURCE}
PLAIN_ATTACHMENT = {
    "formula": "degree",
    "if_directed": {
        **_NEWCOMERS,
        "inner": {"first": _SOURCE, "second": _TARGET},
        "if_acts_target": {**_NEWCOMERS, "inner": {"first": _TARGET, "second": _SOURCE}},
    },
}


def make_plan(
    experiment: Experiment, folder: Path = Path(), is_awaited: Callable[[str], bool] = lambda path: False
) -> Plan:
    """The jobs, for Snakemake's working `folder`. `is_awaited` tells the files that other rules will make."""
    plan = Plan(experiment.components)
    if place := experiment.components:
        plan.inputs["components (Python)"] = {"file": Path(place["path"]).name, "sha256": place["sha256"]}
    files = Inputs(experiment, folder / cache.FOLDER, plan.inputs, is_awaited)
    for point in experiment.points:
        scope = Scope(plan, {"dataset": ""} | {key: cell(value) for key, value in point.swept.items()})
        datasets = {
            name: _add_dataset(scope, name, point.settings, files, folder) for name in point.settings.datasets
        }
        if point.settings.evolution:
            add_evolution(scope, point.settings, datasets, files)
    _add_results(plan, experiment, files)
    return plan


def remove_damaged(plan: Plan) -> bool:
    """Delete the outputs that are not as they were written, so that Snakemake makes them again."""

    def is_whole(job: dict[str, Any], output: Path) -> bool:
        is_download = job["rule"] == "download_file"
        return checksum(output) == job["settings"]["sha256"] if is_download else cache.is_whole(output)

    outputs = [(job, Path(job["output"])) for job in plan.jobs.values()]
    damaged = [output for job, output in outputs if output.is_file() and not is_whole(job, output)]
    for output in damaged:
        output.unlink()
    return bool(damaged)


def read_options(dataset: Dataset) -> dict[str, Any]:
    kind, options = dataset.read.kind or "links", dataset.read.given()
    has_spells = kind == "links" and dataset.read.removals
    also = "max_group_size" if kind == "groups" else "directed" if kind == "snapshots" or has_spells else None
    options.pop("node_dates", None)  # a file, which has to be found
    return options | (dataset.given(also) if also else {})


def preparation(dataset: Dataset, seed: int) -> dict[str, Any]:
    always = (
        {"present": "always"} if str(dataset.present).lower() == "always" else {}
    )  # a table is a side table
    return {"seed": seed} | dataset.given(*Preparation.model_fields) | always


def _add_reading(scope: Scope, name: str, settings: Settings, files: Inputs) -> Scope:
    dataset = settings.datasets[name]
    file = files.find(name, dataset.given("path", "package", "url", "sha256", "expects", "credit"), settings)
    options, dates = read_options(dataset), find_node_dates(name, settings, files)
    return replace(scope.named(dataset=name), megabytes=file.megabytes).add(
        "read_events",
        "Reading",
        file.place | {"options": options} | dates,
        inputs={"download": _add_download(scope.plan, file)} if file.url else {},
        files=[str(file.path), *paths_of(dates)],
        # The name tells the format. The folder is no part of the key, so moving the data reruns nothing.
        identity=[options, file.path.name, file.sha256, contents_of(dates)],
    )


def _add_download(plan: Plan, file: Located) -> str:
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", file.path.name)
    key = cache.key_of(file.sha256, name)  # without the code, which has no say in the file
    output = f"{cache.FOLDER}/downloads/{key}/{name}"
    job = {"rule": "download_file", "label": f"Downloading {file.path.name}", "output": output, "inputs": {}}
    plan.jobs[key] = job | {"settings": file.place | {"url": file.url, "target": output}}
    return output


def _add_dataset(scope: Scope, name: str, settings: Settings, files: Inputs, folder: Path) -> Scope:
    events = _add_reading(scope, name, settings, files)
    dataset, tables = settings.datasets[name], find_side_tables(name, settings, files)
    history = _add_analyses(events, dataset, tables, settings)
    asks_twice = dataset.repeats is None and has_many_repeats(folder / history.entry)
    if asks_twice is None:
        scope.plan.undecided.append(history.entry)
    if asks_twice:
        with_repeats = dataset.model_copy(update={"repeats": "keep"})
        _add_analyses(events.within(dataset=all_events(name)), with_repeats, tables, settings)
    return history


def _add_analyses(events: Scope, dataset: Dataset, tables: SideTables, settings: Settings) -> Scope:
    rules, holdout = preparation(dataset, settings.seed), settings.given("holdout")
    preparing = {"rules": rules, "side_tables": tables}
    history = events.add(
        "prepare_history",
        "Preparing",
        preparing | dataset.given("predict", "forecast"),  # only checked, so no part of the key
        files=paths_of(tables),
        identity=[rules, contents_of(tables)],
    )
    measuring = holdout | settings.given("large") | settings.growth.given("points") | {"ties": rules["ties"]}
    measuring["direction_given"] = dataset.directed is not None
    history.add("measure_network", "Measuring", measuring)
    _add_export(history.named(model="real"), settings, {}, {})

    specs, models = settings.models | {"degree": PLAIN_ATTACHMENT}, {}
    checks, search = holdout | settings.given("tie_orders", "large"), settings.given("search")
    for name, spec in specs.items():
        own = {"spec": spec} | checks | (search if SEARCHED in alternatives(spec) else {})
        methods, within = list(map(rule_for, alternatives(spec))), history.named(model=name)
        # How the history is prepared is in its key already.
        model = within.add(
            *methods[0], own | preparing, identity=own, also_runs=[rule for rule, _ in methods]
        )
        _add_growth(model, within, settings)
        models[name] = model.entry
        if settings.save_fits:
            naming = holdout | {"names": list(model.columns.values())}
            history.plan.exports.append(model.add("export_fit", "Saving the fit", naming).entry)
    _add_changes(history, settings, models)
    _add_predictions(history, dataset, settings, models)
    (seed,) = derived_seeds(settings.seed, "placebo", 1)
    treatment = {"specs": list(specs.values()), "seed": seed} | holdout | search
    placebo = history.add("fit_placebo", "Fitting a placebo", treatment)
    history.add(
        "compare_models",
        "Comparing models",
        {"names": list(models)} | holdout | settings.given("compare"),
        inputs={"models": list(models.values()), "placebo": placebo.entry},
    )
    return history


def _add_changes(history: Scope, settings: Settings, models: dict[str, str]) -> None:
    inputs = {}
    if settings.changes == SEARCHED:
        searches = [models[name] for name, spec in settings.models.items() if SEARCHED in alternatives(spec)]
        if not searches:
            return
        inputs["model"] = searches[0]
    if settings.changes:
        asked = settings.given("holdout", "changes", "large", "window")
        history.add("find_changes", "Looking for changes", asked, inputs=inputs)


def _add_predictions(history: Scope, dataset: Dataset, settings: Settings, models: dict[str, str]) -> None:
    asked, grows = dataset.given("predict", "forecast"), settings.growth.replicates != 0
    has_own_models = bool(models.keys() - {"random", "degree"})
    if asked or (
        settings.holdout and (settings.ranked or (has_own_models and (grows or settings.ranked != 0)))
    ):
        (seed,) = derived_seeds(settings.seed, "forecast", 1)
        own = asked | settings.given("holdout", "large", "ranked") | {"grows": grows, "seed": seed}
        history.add(
            "predict_links",
            "Predicting",
            own | {"names": list(models)},
            inputs={"models": list(models.values())},
        )


def growth_seeds(settings: Settings) -> list[int]:
    asked = settings.growth.replicates
    return derived_seeds(settings.seed, "growth", USUAL_REPLICATES if asked is None else asked)


def _add_growth(model: Scope, beside_it: Scope, settings: Settings) -> None:
    growth = settings.growth.given("outer", "nodes")
    if settings.growth.replicates is None:
        growth["one_above"] = settings.large
    for seeds in batches(list(enumerate(growth_seeds(settings), 1))):
        batch = {"growth": growth, "seeds": seeds}
        model.add("grow_networks", "Growing", batch | settings.growth.given("points"))
        _add_export(beside_it, settings, {"model": model.entry}, batch)


def _add_export(scope: Scope, settings: Settings, inputs: dict[str, str], batch: dict) -> None:
    if settings.export:
        naming = {"names": list(scope.columns.values()), "format": settings.export}
        scope.plan.exports.append(
            scope.add("export_histories", "Exporting", naming | batch, inputs=inputs).entry
        )


def _add_results(plan: Plan, experiment: Experiment, files: Inputs) -> None:
    entries, columns = zip(*plan.parts, strict=True)
    published = [row for point in experiment.points for row in _published(point)]
    tables = Scope(plan, {}, megabytes=len(plan.parts) / 10).add(
        "collect_tables",
        "Collecting tables",
        {"columns": columns, "swept": list(experiment.points[0].swept), "published": published},
        inputs={"parts": entries},
    )
    provenance = _provenance(plan, experiment, files)
    report = tables.add("write_report", "Writing the report", {"provenance": provenance})
    plan.entries = [tables.entry, *plan.exports, report.entry]
    every = [point.settings.model_dump(exclude_unset=True) for point in experiment.points]
    plan.key = cache.key_of(provenance, every)  # all that the results follow from


def _published(point: Point) -> list[dict[str, Any]]:
    """The printed values for the datasets and models that are in the experiment."""
    settings = point.settings
    return [
        {"dataset": dataset}
        | {key: cell(value) for key, value in point.swept.items()}
        | {
            "model": model,
            "operation": "" if part == "statistics" else part,
            "measure": measure,
            "value": value,
        }
        for dataset, models in settings.published.items()
        for model, parts in models.items()
        if dataset in settings.datasets and model in {"real", *settings.models}
        for part, measures in parts.items()
        for measure, value in measures.items()
    ]


def _provenance(plan: Plan, experiment: Experiment, files: Inputs) -> dict[str, Any]:
    checksums = yaml.safe_dump({"checksums": files.checksums}, allow_unicode=True) if files.checksums else ""
    every = [point.settings for point in experiment.points]
    return {
        "experiment": experiment.name,
        "description": every[0].description,
        "config": experiment.config + checksums,
        "swept": list(experiment.points[0].swept),
        "inputs": plan.inputs,
        "credits": {
            name: d.credit for settings in every for name, d in settings.datasets.items() if d.credit
        },
        "bibtex": {name: d.bibtex for settings in every for name, d in settings.datasets.items() if d.bibtex},
        "versions": versions(),
        "code": code_key(EVERYTHING),
        "seed": every[0].seed,
        "growth_seeds": {settings.seed: growth_seeds(settings) for settings in every},
    }
