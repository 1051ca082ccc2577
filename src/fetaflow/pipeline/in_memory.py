"""A report of objects in memory. It calls the workflow's scripts, with results in place of entries."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

import fetaflow as ff
from fetaflow.errors import FetaflowError, whole_number
from fetaflow.fitting import Fit, FitnessFit
from fetaflow.history import History
from fetaflow.likelihood import Choices
from fetaflow.pipeline import cache, results
from fetaflow.pipeline.code_keys import versions
from fetaflow.pipeline.jobs import derived_seeds
from fetaflow.pipeline.model_job import ModelJob
from fetaflow.pipeline.model_specs import FITNESS, SEARCHED, for_history
from fetaflow.pipeline.plan import PLAIN_ATTACHMENT, USUAL_REPLICATES
from fetaflow.pipeline.scripts import (
    collect_tables,
    compare_models,
    find_changes,
    fit_model,
    fit_placebo,
    grow_networks,
    measure_network,
    predict_links,
    prepare_history,
    search_model,
)
from fetaflow.pipeline.splitting import Split
from fetaflow.progress import shows_progress
from fetaflow.readers.writing import replacing
from fetaflow.report import report_files
from fetaflow.report.results import Results
from fetaflow.searching import Search

_POINTS, _LARGE = 20, 1_000_000  # as in a run's defaults
_RESERVED = ("random", "degree", "real")


@shows_progress("Reporting")
def report(
    fits: Fit | Mapping[str, Fit],
    out: str | PathLike[str] | None = None,
    name: str = "network",
    replicates: int = USUAL_REPLICATES,
    seed: int = 0,
) -> Results:
    """The report of fits that you have in memory, with the baselines, the placebo and the grown networks.

    Parameters
    ----------
    fits : one, such as a search; or several by name, made on one history with one holdout.
    out : a folder for the page, its tables and its figures; or a file ending in .html, for the page alone.
        Without it nothing is written, and a notebook shows the answer.
    name : what the report calls the network.
    replicates : how many networks to grow from each model.
    seed : for the placebo and the growth.

    Raises
    ------
    FetaflowError : for fits of different links, and where a file in the folder is not fetaflow's own.
    """
    named = _named(fits)
    replicates, seed = whole_number("replicates", replicates, 0), whole_number("seed", seed, 0)
    place = None if out is None else Path(out).expanduser()
    is_page = place is not None and place.suffix.lower() == ".html"
    if place and not is_page:
        results.refuse_to_overwrite(place)
    parts: list[tuple[Any, dict]] = _analyses(named, replicates, seed)
    columns = [{"dataset": str(name)} | own for _, own in parts]
    collected = collect_tables.run([part for part, _ in parts], columns, swept=[], published=[])
    provenance: dict[str, Any] = {
        "experiment": str(name),
        "config": "",
        "swept": [],
        "inputs": {},
        "credits": {},
    }
    provenance |= {"versions": versions(), "seed": seed}
    if place and is_page:
        with replacing(place) as draft:
            draft.write_bytes(report_files(collected.value, provenance, ["svg"])["report.html"])
    elif place:
        files = report_files(collected.value, provenance) | {
            "provenance.json": json.dumps(provenance).encode()
        }
        results.publish(place, "", [collected, cache.Result(files=files)])
    return Results(collected.value, provenance)


def _named(fits: Any) -> dict[str, Fit]:
    if isinstance(fits, Fit):
        fits = {
            SEARCHED if isinstance(fits, Search) else FITNESS if isinstance(fits, FitnessFit) else "fit": fits
        }
    if not isinstance(fits, Mapping) or not fits or not all(isinstance(own, Fit) for own in fits.values()):
        raise FetaflowError(
            f"report takes a fit, or fits by name, not {fits!r:.80}. Try report(search(history, 0.2))."
        )
    (first_name, first), *others = fits.items()
    for name in fits.keys() & _RESERVED:
        raise FetaflowError(f"The report keeps the name {name!r} for itself: give your fit another.")
    for name, own in others:
        if not (_same_links(own.training, first.training) and _same_links(own.held_out, first.held_out)):
            raise FetaflowError(
                f"The fits {first_name!r} and {name!r} are of different links, so their scores can't be "
                "compared. Make both on one history, with one holdout."
            )
    return {str(name): own for name, own in fits.items()}


def _same_links(one: Choices | None, other: Choices | None) -> bool:
    if one is None or other is None:
        return one is other
    names = ("source", "target", "warmup", "directed", "roles")
    return all(np.array_equal(getattr(one.history, name), getattr(other.history, name)) for name in names)


def _analyses(fits: dict[str, Fit], replicates: int, seed: int) -> list[tuple[cache.Result, dict[str, str]]]:
    """Each job's result, and the columns that its rows start with."""
    # A fit of fitness has its estimates among its history's attributes, which a search must not be offered.
    first = min(fits.values(), key=lambda own: isinstance(own, FitnessFit))
    real: History = first.whole_history
    held = len(real) - len(first.training.history)
    holdout = held / (len(real) - real.warmup)
    history: Any = prepare_history.result_of(real)
    choices = Split(first.training, first.held_out, holdout)
    no_events: Any = None  # only other orders of the ties need them
    job = ModelJob(no_events, history, choices, {"seed": seed}, side_tables={}, tie_orders=0, large=_LARGE)
    baselines = {"random": "random", "degree": for_history(PLAIN_ATTACHMENT, real)}
    fits = {name: ff.fit(job.training, spec) for name, spec in baselines.items()} | fits
    models: dict[str, Any] = {
        name: search_model.result_of(job, own) if isinstance(own, Search) else fit_model.result_of(job, own)
        for name, own in fits.items()
    }
    parts: list[tuple[cache.Result, dict[str, str]]] = [
        (history, {}),
        (measure_network.run(history, choices, _POINTS, real.ties, _LARGE), {}),
    ]
    seeds, growth = list(enumerate(derived_seeds(seed, "growth", replicates), 1)), {"outer": "replay"}
    for name, model in models.items():
        parts.append((model, {"model": name}))
        parts.append((grow_networks.run(history, model, growth, seeds, _POINTS), {"model": name}))
    for model in [own for own in models.values() if isinstance(own.value.fit, Search)][:1]:
        parts.append((find_changes.run(history, choices, SEARCHED, _LARGE, model), {}))
    (forecast_seed,) = derived_seeds(seed, "forecast", 1)
    tested = predict_links.run(
        history, list(models.values()), list(models), choices, _LARGE, forecast_seed, grows=replicates > 0
    )
    parts.append((tested, {}))
    specs = [
        SEARCHED if isinstance(own, Search) else FITNESS if isinstance(own, FitnessFit) else own.asked
        for own in fits.values()
    ]
    placebo: Any = fit_placebo.run(history, specs, derived_seeds(seed, "placebo", 1)[0], holdout)
    return [*parts, (compare_models.run(history, choices, list(models.values()), placebo, list(models)), {})]
