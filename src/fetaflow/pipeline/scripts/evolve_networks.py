"""Evolve one base under each deletion rule, for a batch of seeds. The rules start from the same networks."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import fetaflow as ff
from fetaflow.pipeline import cache, sources
from fetaflow.pipeline.scripts.export_histories import SUFFIXES, file_stem
from fetaflow.pipeline.scripts.measure_network import led_by
from fetaflow.readers import read_node_column, write_events


def run(
    deletion: list[str],
    seeds: list[int],
    points: int,
    export: dict | None,
    history: str | None = None,
    nodes: int | None = None,
    fitness: Any = None,
    target: Any = None,
    target_history: str | None = None,
    target_file: dict | None = None,
    **steps: Any,
) -> cache.Result:
    """`steps` holds what goes to `evolve` as it is."""
    real = cache.load(history) if history else None
    target = _target(target, target_history, target_file)
    attributes = _attributes(fitness)
    pieces = defaultdict(list)
    files: dict[str, bytes] = {}
    for seed in seeds:
        growing, evolving = np.random.SeedSequence(seed).spawn(2)
        start = real or ff.grow(
            steps["model"], nodes=nodes, outer={"new": steps["links"]}, attributes=attributes, seed=growing
        )
        for rule in dict.fromkeys(deletion):
            evolved = ff.evolve(
                start,
                deletion=None if rule == "model" else rule,
                target=target if rule == "matching" else None,
                attributes=attributes if real else None,  # a grown base keeps the fitness that it grew by
                seed=evolving,
                **steps,
            )
            tables = _measure(evolved, points, target)
            if export:
                stem = f"snapshots/{file_stem([*export['names'], rule, seed])}"
                names = {
                    step: f"{stem}-{step}{SUFFIXES[export['format']]}" for step in tables["evolution"].step
                }
                files |= {name: _snapshot(evolved.at_step(step), name) for step, name in names.items()}
                tables["snapshots"] = pd.DataFrame(names.items(), columns=["step", "file"])
            for name, table in led_by(tables, deletion=rule, seed=seed).items():
                pieces[name].append(table)
    return cache.Result(tables={name: pd.concat(stack) for name, stack in pieces.items()}, files=files)


def _target(given: Any, entry: str | None, place: dict | None) -> Any:
    if place:
        with sources.unchanged(**place) as file:
            # Only its final degrees count, so any order of the rows will do.
            return ff.prepare(ff.read(file), acts="link", modes=1, row_order=True, warmup={"links": 0})
    return cache.load(entry) if entry else given


def _attributes(fitness: Any) -> dict[str, Any] | None:
    if isinstance(fitness, dict):
        with sources.unchanged(**fitness) as file:
            return {"fitness": read_node_column(file, "fitness")}
    return {"fitness": fitness} if fitness else None


def _measure(evolved: ff.History, points: int, target: Any) -> dict[str, pd.DataFrame]:
    degrees = [
        ff.degree_distribution(evolved.at_step(step)).assign(step=step)[["step", "degree", "count"]]
        for step in sorted({0, evolved.steps})
    ]
    return {
        "evolution": ff.evolution_statistics(evolved, points, target),
        "evolution_degrees": pd.concat(degrees),
    }


def _snapshot(network: ff.History, name: str) -> bytes:
    """The links that are there at its end."""
    rows = network.surviving_rows()
    links = pd.DataFrame(
        {"source": network.names[network.source[rows]], "target": network.names[network.target[rows]]}
    )
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"snapshot{Path(name).suffix}")
        write_events(links, path, directed=network.directed, modes=network.modes)
        return path.read_bytes()
