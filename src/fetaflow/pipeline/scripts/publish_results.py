"""Copy the tables and the report from the cache to the result folder."""

from pathlib import Path

from fetaflow.pipeline import results


def run(entries: list[str], folder: str, key: str) -> None:
    results.publish(Path(folder), key, entries)
