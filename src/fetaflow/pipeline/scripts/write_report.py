"""The report and its figures, and the record of how the results were made."""

import json

from fetaflow.pipeline import cache
from fetaflow.pipeline.forking import forked_map
from fetaflow.report import plain_answers, report_files


def run(tables: str, provenance: dict) -> cache.Result:
    """The value is the answers, for a terminal."""
    files = {
        "config.yaml": provenance["config"].encode(),
        "provenance.json": json.dumps(provenance, indent=2, ensure_ascii=False).encode(),
    }
    results = cache.load(tables)
    files |= report_files(results, provenance, each=forked_map)
    return cache.Result("\n".join(plain_answers(results, provenance["swept"])), files=files)
