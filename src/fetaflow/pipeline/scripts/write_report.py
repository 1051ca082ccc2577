"""The report and its figures, and the record of how the results were made."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from fetaflow.pipeline import cache
from fetaflow.report import write_report


def run(tables: str, provenance: dict) -> cache.Result:
    files = {
        "config.yaml": provenance["config"].encode(),
        "provenance.json": json.dumps(provenance, indent=2, ensure_ascii=False).encode(),
    }
    with TemporaryDirectory() as scratch:
        for path in write_report(cache.load(tables), provenance, Path(scratch)):
            files[path.relative_to(scratch).as_posix()] = path.read_bytes()
    return cache.Result(files=files)
