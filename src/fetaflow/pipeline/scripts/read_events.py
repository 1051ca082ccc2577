"""A file to events, and a table of the nodes' attributes where there is one."""

import pandas as pd

import fetaflow as ff
from fetaflow.pipeline import cache, sources
from fetaflow.readers import read_nodes


def run(
    path: str, sha256: str, options: dict, attributes: dict | None = None, download: str | None = None
) -> cache.Result:
    """The value is what `prepare` takes beside its rules."""
    with sources.unchanged(cache.load(download) if download else path, sha256) as file:
        events = ff.read(sources.for_reading(file), **options)
    return cache.Result({"events": events, "attributes": node_table(attributes)})


def node_table(place: dict | None) -> pd.DataFrame | None:
    if not place:
        return None
    with sources.unchanged(**place) as file:
        return read_nodes(file)
