"""From an experiment's name and overrides to checked settings, one set for each point of its sweep.

Hydra composes the files (groups.py). OmegaConf then sets the overrides, each name of a dataset or a model
having given way to its config, and resolves the references.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import GrammarParseError

from fetaflow.errors import FetaflowError, unknown
from fetaflow.models import Model
from fetaflow.pipeline import HOME, schema
from fetaflow.pipeline.components_file import run_components
from fetaflow.pipeline.experiment import Experiment, Point
from fetaflow.pipeline.groups import MALFORMED, Groups, plain
from fetaflow.pipeline.interpolation import ESCAPE, as_config, escaped, resolved, variables
from fetaflow.pipeline.model_specs import FITNESS, SEARCHED
from fetaflow.pipeline.overrides import MAX_SWEEP_POINTS, Overrides, as_overrides, is_within, parse

BASELINES = ("random", "degree")


def compose(
    name: str,
    overrides: Iterable[str] = (),
    *,
    file: Path | None = None,
    study: Path | None = None,
    components: Path | None = None,
    home: Path = HOME,
) -> Experiment:
    """The experiment `name` with the `key=value` overrides applied. `file` is its dataset's path.

    `components` is a Python file to run first. It must come from the user's own command, never from a config.
    """
    overrides = list(overrides)
    place = run_components(components) if components else None
    name = experiment_in(overrides, name)
    groups = Groups(home / "config", study, name)
    given = Overrides()
    for key, value in [*_from_files(groups), *map(parse, overrides)]:
        if key != "experiment":
            given.add(key, value)
    if file:
        _use_file(given, file)

    named = given.sweep.pop("components", None) or given.values.get("components")
    if components:
        given.add("components", escaped(components.name))
    elif named:
        raise FetaflowError(
            f"components: this experiment uses the Python file {named!r}, and a config can't run code. Read "
            "it, and if you trust it, add --components FILE (for snakemake, --config components=FILE)."
        )

    sweep = given.sweep
    if (count := prod(map(len, sweep.values()))) > MAX_SWEEP_POINTS:
        raise FetaflowError(f"The sweep has {count:,} points. The limit is {MAX_SWEEP_POINTS:,}.")
    combinations = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
    configs = [_config_at(swept, given, groups) for swept in combinations]
    points = [
        Point(swept, schema.check(resolved(own))) for swept, own in zip(combinations, configs, strict=True)
    ]
    if name == "default" and (subject := file or study):  # a better title for the report
        name = name_of(subject)
    beside = [study.absolute(), Path.cwd()] if study else [Path.cwd()]
    config = _to_repeat(points[0], configs[0], given)
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=110)
    return Experiment(name, text, points, beside, home, place)


def experiment_in(overrides: list[str], otherwise: str) -> str:
    """The last one that `experiment=NAME` chooses."""
    for key, value in reversed(list(map(parse, overrides))):
        if key == "sweep.experiment":
            raise FetaflowError("experiment: each has its own results folder, so run one at a time.")
        if key == "experiment":
            return str(value)
    return otherwise


def _from_files(groups: Groups) -> list[tuple[str, Any]]:
    """What Hydra composed. An experiment without `# @package _global_` is a section, of overrides."""
    root = dict(groups.root)
    local = root.pop("experiment", {})
    if not isinstance(local, Mapping):
        raise FetaflowError(f"experiment/{groups.choices['experiment']}.yaml must hold `key: value` lines.")
    default_models = root.pop("default_models")
    root["models"] = default_models if root["models"] is None else root["models"]
    root["datasets"] = root["datasets"] or []
    for group in ("dataset", "model"):
        if choice := groups.choices[group]:
            root[group] = choice
    sweeps = [parse(f"{key}={values}") for key, values in groups.sweeper_params.items()]
    return [*as_overrides(root), *as_overrides(local), *sweeps]


def _to_repeat(first: Point, written: dict[str, Any], given: Overrides) -> dict[str, Any]:
    """The config that the results keep."""
    # A setting that is switched off must say so, or its default would return.
    settings = first.settings.given() | {"changes": first.settings.changes}
    settings.pop("checksums", None)  # the plan adds those of this run
    if not given.sweep:
        return as_config(settings)

    def is_inside_the_sweep(key: str) -> bool:
        return any(is_within(key, section) and key != section for section in given.sweep)

    config = as_config(settings, written) | {name: written[name] for name in variables(written)}
    config |= {key: value for key, value in given.values.items() if is_inside_the_sweep(key)}
    config |= {f"~{key}": None for key in given.removed if is_inside_the_sweep(key)}
    return config | {"sweep": given.sweep}


def _use_file(given: Overrides, file: Path) -> None:
    if len(_named("datasets", given.values["datasets"])) > 1:
        raise FetaflowError(f"{file} cannot stand for several datasets. Choose one with dataset=NAME.")
    if not given.values["datasets"]:
        given.values["datasets"] = {name_of(file): {}}
    given.add("dataset.path", escaped(str(file)))
    given.add("dataset.package", None)


def name_of(file: Path) -> str:
    """A dataset's name, from its file's.

    >>> name_of(Path("data/edges.csv.gz")), name_of(Path("out.opsahl-ucsocial"))
    ('edges', 'out.opsahl-ucsocial')
    """
    name = Path(file.name or file.resolve().name)
    while name.suffix[1:2].isalpha() and name.suffix[1:].isalnum():
        name = Path(name.stem)
    return str(name).replace("*", "") or "snapshots"


def _config_at(swept: dict[str, Any], given: Overrides, groups: Groups) -> dict[str, Any]:
    config = OmegaConf.create()
    for key, value in given.at(swept):
        value = _with_configs(key, value, groups)
        for section, rest in _places(config, key):
            try:
                _update(section, rest, value)
            except GrammarParseError:
                raise FetaflowError(f"{key}: {value!r} has a ${{ that is no reference. {ESCAPE}") from None
            except MALFORMED as error:
                raise FetaflowError(f"{key}: {str(error).splitlines()[0]}") from None
    written = plain(config)
    for key in given.removed:
        _remove(written, key)
    return written | {"models": {name: name for name in BASELINES} | written.get("models", {})}


def _places(config: Any, key: str) -> list[tuple[Any, str]]:
    """The sections that a key is in, with the rest of it. `dataset.` stands for each dataset."""
    match key.split(".", 2):
        case ["dataset", *rest]:
            return [(dataset, ".".join(rest)) for dataset in config.get("datasets", {}).values()]
        case ["datasets", name, _] if name not in config.get("datasets", {}):
            raise unknown("dataset", name, config.get("datasets", {}))
    return [(config, key)]


def _update(section: DictConfig, key: str, value: Any) -> None:
    parent, _, last = key.rpartition(".")
    match parent.split("."):
        case ["datasets", name, *inner]:
            return _update(section.datasets[name], ".".join([*inner, last]), value)
        case ["warmup"]:  # it has one rule, so a new one replaces the old
            key, value = parent, {last: value}
        case ["attributes"] | ["present"] | ["relations", _]:  # a table's first option
            path = reduce(lambda outer, name: (outer or {}).get(name), parent.split("."), plain(section))
            if isinstance(path, str):
                OmegaConf.update(section, parent, {"path": path}, merge=False)
    OmegaConf.update(section, key, value, merge=False)


def _remove(config: dict[str, Any], key: str) -> None:
    found = False
    for section, rest in _places(config, key):
        *parents, last = rest.split(".")
        for name in parents:
            section = section.get(name) if isinstance(section, dict) else None
        if isinstance(section, dict) and last in section:
            del section[last]
            found = True
    if not found:
        raise FetaflowError(f"~{key}: the config has no such setting to remove.")


def _with_configs(key: str, value: Any, groups: Groups) -> Any:
    """A value, with a config's contents wherever it has that config's name."""
    match key.split("."):
        case ["datasets"]:
            return {name: _section("dataset", spec, groups) for name, spec in _named(key, value).items()}
        case ["datasets", _]:
            return _section("dataset", value, groups)
        case ["growth"]:
            return _section("growth", value, groups)
        case ["evolution"] if value is not None:
            return _section("evolution", value, groups)
        case ["models"]:
            return {name: _model(name, spec, groups) for name, spec in _named(key, value).items()}
        case ["models", name]:
            return _model(name, value, groups)
        case ["model" | "models", *_]:
            raise FetaflowError(f"{key}: give a whole model, as in models.NAME={{new: pfp, inner: degree}}.")
    return value


def _named(key: str, value: Any) -> dict[str, Any]:
    """Specs by name, from a name, a spec, a mapping from names to specs, or a list of those."""
    if isinstance(value, list):
        named: dict[str, Any] = {}
        for item in value:
            entry = _named(key, item)
            for name in entry.keys() & named.keys():
                raise FetaflowError(f"{key}: {name!r} is listed twice.")
            named |= entry
        return named
    if not isinstance(value, Mapping):
        return {str(value): str(value)}
    if key == "datasets" and isinstance(value.get("path"), str):
        return {name_of(Path(value["path"])): value}
    if key == "models" and _is_one_model(value):
        return {str(Model.parse(value)): value}
    if key == "models":  # unquoted, YAML splits `degree; from 9: random` at its colon
        value = dict((f"{k}: {v}",) * 2 if "; from " in str(k) else (k, v) for k, v in value.items())
    return {str(name): spec for name, spec in value.items()}


def _is_one_model(spec: Mapping) -> bool:
    by_operation = "new" in spec and spec.keys() & {"inner", "first", "inner.first"}
    return bool(by_operation or ("start" in spec and any(str(key).startswith("from ") for key in spec)))


def _section(group: str, spec: Any, groups: Groups) -> dict[str, Any]:
    return dict(spec) if isinstance(spec, Mapping) else groups.load(group, str(spec))


def _model(name: str, spec: Any, groups: Groups) -> Any:
    """A formula, or a formula for each operation."""
    known = [*groups.names("model"), SEARCHED, FITNESS]
    if spec in groups.names("model"):
        spec = groups.load("model", spec)
    elif isinstance(spec, str) and spec.isidentifier() and spec not in known:
        try:
            Model.parse(spec)
        except FetaflowError as error:
            raise FetaflowError(f"{unknown('model', spec, known)} Read as a formula: {error}") from None
    if isinstance(spec, Mapping) and set(spec) == {"formula"}:
        spec = spec["formula"]
    if name == "real" or (name in BASELINES and spec != name):
        raise FetaflowError(f"models: the name {name!r} is reserved. Call this model something else.")
    return spec
