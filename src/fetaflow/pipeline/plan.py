"""From an experiment to its jobs. Each job is a file in the cache that says what to run, and on what."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from fetaflow.errors import FetaflowError
from fetaflow.models import Model
from fetaflow.pipeline import cache
from fetaflow.pipeline.compose import Experiment, Point
from fetaflow.pipeline.schema import Dataset, Preparation, Settings
from fetaflow.pipeline.sources import Located, locate

MAX_JOBS = 100_000
# Starting a job costs more than growing a small network, and planning one more than a millisecond.
REPLICATES_A_JOB = 50


@dataclass
class Plan:
    jobs: dict[str, dict[str, Any]] = field(default_factory=dict)  # by key
    parts: list[tuple[str, dict]] = field(default_factory=list)  # entries, and their rows' first columns
    exports: list[str] = field(default_factory=list)
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    entries: list[str] = field(default_factory=list)  # those that hold the result folder's files

    @property
    def key(self) -> str:
        return cache.key_of(self.entries)


@dataclass(frozen=True)
class Scope:
    """Adds jobs to a plan, for one dataset or one model on it."""

    plan: Plan
    columns: dict[str, Any]
    megabytes: float

    def within(self, **columns: Any) -> "Scope":
        return replace(self, columns=self.columns | columns)

    def add(self, rule: str, doing: str, inputs: dict, settings: dict, identity: Any = None) -> str:
        """Add a job, unless it is there already, and return its entry.

        The script gets `inputs` and `settings` as its arguments. They make the key, unless `identity` does.
        """
        code = cache.code_key(rule == "write_report")
        key = cache.key_of(rule, code, identity or [inputs, settings])
        about = ", ".join(f"{column} {value}" for column, value in self.columns.items())
        label = f"{doing} ({about})" if about else doing
        job = {"rule": rule, "label": label, "code": code, "inputs": inputs, "settings": settings}
        self.plan.jobs.setdefault(key, job | {"megabytes": self.megabytes})
        if len(self.plan.jobs) > MAX_JOBS:
            raise FetaflowError(f"The experiment needs more than {MAX_JOBS:,} jobs. Split it in parts.")
        if self.columns:
            self.plan.parts.append((cache.entry(rule, key), self.columns))
        return cache.entry(rule, key)


def make_plan(experiment: Experiment, memos: Path = cache.FOLDER) -> Plan:
    """The experiment's jobs. Relative paths start in the working folder or the study's."""
    plan = Plan()
    located: dict[str, Located] = {}
    for point in experiment.points:
        for name, dataset in point.settings.datasets.items():
            source = dataset.given("path", "package", "url", "sha256", "expects", "credit")
            place = json.dumps([source, point.settings.data_folders])
            if place not in located:
                located[place] = locate(name, source, *_folders(experiment, point.settings), memos)
            file = located[place]
            _record_input(plan, name, file)
            swept = {key: _cell(value) for key, value in point.swept.items()}
            _add_dataset(
                Scope(plan, {"dataset": name} | swept, file.megabytes), file, dataset, point.settings
            )
    _add_results(plan, experiment)
    return plan


def _folders(experiment: Experiment, settings: Settings) -> tuple[list[Path], list[Path]]:
    beside = [experiment.study.absolute(), Path.cwd()] if experiment.study else [Path.cwd()]
    bases = [*beside, experiment.home]
    return beside, [base / Path(folder).expanduser() for folder in settings.data_folders for base in bases]


def _record_input(plan: Plan, name: str, file: Located) -> None:
    record = {"file": file.path.name, "sha256": file.sha256}
    if plan.inputs.setdefault(name, record) != record:  # the sweep is over files
        plan.inputs[f"{name} ({file.sha256[:8]})"] = record


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float | str) else json.dumps(value, ensure_ascii=False)


def read_options(dataset: Dataset) -> dict[str, Any]:
    return dataset.read.given() | (dataset.given("max_group_size") if dataset.read.kind == "groups" else {})


def preparation(dataset: Dataset, seed: int) -> dict[str, Any]:
    return {"seed": seed} | dataset.given(*Preparation.model_fields)


def _add_dataset(scope: Scope, file: Located, dataset: Dataset, settings: Settings) -> None:
    place = {"path": str(file.path), "sha256": file.sha256}
    download = {}
    if file.url:
        no_rows = replace(scope, columns={})  # so the tables' key is the same with a local copy
        download["download"] = no_rows.add(
            "download_file", f"Downloading {file.path.name}", {}, place | {"url": file.url}
        )
    options = read_options(dataset)
    # The name tells the format. The folder is no part of the key, so moving the data reruns nothing.
    identity = [file.path.name, file.sha256, options]
    events = scope.add("read_events", "Reading", download, place | {"options": options}, identity)

    rules = preparation(dataset, settings.seed)
    history = scope.add("prepare_history", "Preparing", {"events": events}, {"rules": rules})
    choices = scope.add("extract_choices", "Extracting choices", {"history": history}, {})
    real = scope.within(model="real")
    real.add("measure_network", "Measuring", {"history": history}, {"points": settings.growth.points})
    _add_export(real, settings, {"history": history}, {})

    for name, spec in settings.models.items():
        within = scope.within(model=name)
        rule, doing = ("score_model", "Scoring") if Model.parse(spec).is_fitted else ("fit_model", "Fitting")
        model = within.add(rule, doing, {"choices": choices}, {"spec": spec})
        if settings.tie_orders and spec != "random":  # whose c0 is 1 in any order
            seeds = [rules["seed"] + n for n in range(1, settings.tie_orders + 1)]
            inputs = {"events": events, "history": history}
            within.add(
                "reorder_ties", "Reordering ties", inputs, {"spec": spec, "rules": rules, "seeds": seeds}
            )
        _add_growth(within, settings, {"history": history, "model": model})


def growth_seeds(settings: Settings) -> dict[int, int]:
    """A seed for each replicate. Models share them, which sharpens comparisons between models."""
    replicates = range(1, settings.growth.replicates + 1)
    return {n: int(cache.key_of(settings.seed, "growth", n)[:8], 16) for n in replicates}


def _add_growth(scope: Scope, settings: Settings, inputs: dict[str, str]) -> None:
    seeds = list(growth_seeds(settings).items())
    for start in range(0, len(seeds), REPLICATES_A_JOB):
        some = seeds[start : start + REPLICATES_A_JOB]
        batch = {"growth": settings.growth.given("outer", "nodes"), "seeds": some}
        scope.add("grow_networks", "Growing", inputs, batch | {"points": settings.growth.points})
        _add_export(scope, settings, inputs, batch)


def _add_export(scope: Scope, settings: Settings, inputs: dict[str, str], batch: dict) -> None:
    if settings.export:
        naming = {"names": list(scope.columns.values()), "format": settings.export}
        scope.plan.exports.append(scope.add("export_histories", "Exporting", inputs, naming | batch))


def _add_results(plan: Plan, experiment: Experiment) -> None:
    scope = Scope(plan, {}, megabytes=len(plan.parts) / 10)
    entries, columns = zip(*plan.parts, strict=True)
    published = [row for point in experiment.points for row in _published(point)]
    tables = scope.add(
        "collect_tables",
        "Collecting tables",
        {"parts": entries},
        {"columns": columns, "published": published},
    )
    report = scope.add(
        "write_report",
        "Writing the report",
        {"tables": tables},
        {"provenance": _provenance(plan, experiment)},
    )
    plan.entries = [tables, *plan.exports, report]


def _published(point: Point) -> list[dict[str, Any]]:
    """The printed values for the datasets and models that are in the experiment."""
    settings = point.settings
    return [
        {"dataset": dataset}
        | {key: _cell(value) for key, value in point.swept.items()}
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


def _provenance(plan: Plan, experiment: Experiment) -> dict[str, Any]:
    every = [point.settings for point in experiment.points]
    return {
        "experiment": experiment.name,
        "description": every[0].description,
        "config": yaml.safe_dump(experiment.config, sort_keys=False, allow_unicode=True, width=110),
        "swept": list(experiment.points[0].swept),
        "inputs": plan.inputs,
        "credits": {
            name: d.credit for settings in every for name, d in settings.datasets.items() if d.credit
        },
        "versions": cache.versions(),
        "code": cache.code_key(True),
        "seed": every[0].seed,
        "growth_seeds": {settings.seed: list(growth_seeds(settings).values()) for settings in every},
    }


def submit(plan: Plan) -> None:
    """Write the plan's jobs into the working folder's cache, where the rules find them."""
    for key, job in plan.jobs.items():
        cache.write_json(Path(cache.job_file(key)), job, durable=False)
