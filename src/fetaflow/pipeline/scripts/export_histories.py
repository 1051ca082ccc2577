"""Write the real history, or a batch of grown ones, as files for other tools."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from fetaflow.pipeline import cache
from fetaflow.pipeline.scripts.grow_networks import replicates

SUFFIXES = {"csv": ".csv", "parquet": ".parquet", "feta": ".dat", "graphml": ".graphml"}


def run(history: str, names: list, format: str, model: str | None = None, **batch: Any) -> cache.Result:
    histories = replicates(history, model, **batch) if model else [(0, cache.load(history))]
    files, rows = {}, []
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"history{SUFFIXES[format]}")
        for replicate, one in histories:
            one.write(path)
            name = f"histories/{file_stem(names)}{f'-{replicate}' if model else ''}{path.suffix}"
            files[name] = path.read_bytes()
            rows.append({"replicate": replicate, "file": name})
    return cache.Result(tables={"histories": pd.DataFrame(rows)}, files=files)


def file_stem(names: list) -> str:
    """A safe name for a file. Where that loses something, a key keeps two names apart.

    >>> file_stem(["enron", 100, "pfp"]), file_stem(["enron", "../a + b"])  # doctest: +ELLIPSIS
    ('enron-100-pfp', 'enron-a_b-...')
    """
    words = [re.sub(r"[^a-z0-9]+", "_", str(name).lower()).strip("_")[:40] for name in names]
    lossless = words == list(map(str, names)) and len("".join(words)) < 120
    return "-".join(words) if lossless else f"{'-'.join(words)[:120]}-{cache.key_of(names)[:8]}"
