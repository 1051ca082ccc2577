"""A file to events."""

from pathlib import Path

import fetaflow as ff
from fetaflow.errors import FetaflowError
from fetaflow.pipeline import cache, sources


def run(path: str, sha256: str, options: dict, download: str | None = None) -> cache.Result:
    file = Path(cache.load(download) if download else path)
    events = ff.read(sources.for_reading(file), **options)
    if sources.checksum(file) != sha256:
        raise FetaflowError(f"{file} changed during the run. Run the command again.")
    return cache.Result(events)
