"""The files that an experiment reads. Each is found and checksummed once, and noted for the provenance."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from fetaflow.pipeline.compose import Experiment
from fetaflow.pipeline.schema import Settings
from fetaflow.pipeline.sources import Located, locate


@dataclass
class Inputs:
    experiment: Experiment
    memos: Path
    records: dict[str, dict[str, str]]
    located: dict[str, Located] = field(default_factory=dict)

    def find(self, name: str, source: dict[str, str], settings: Settings) -> Located:
        """Relative paths start in the working folder or the study's, and then in the data folders."""
        place = json.dumps([source, settings.data_folders])
        if place not in self.located:
            study = self.experiment.study
            beside = [study.absolute(), Path.cwd()] if study else [Path.cwd()]
            bases = [*beside, self.experiment.home]
            folders = [base / Path(folder).expanduser() for folder in settings.data_folders for base in bases]
            self.located[place] = locate(name, source, beside, folders, self.memos)
        file = self.located[place]
        record = {"file": file.path.name, "sha256": file.sha256}
        if self.records.setdefault(name, record) != record:  # the sweep is over files
            self.records[f"{name} ({file.sha256[:8]})"] = record
        return file
