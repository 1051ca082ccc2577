"""Files, tables and graphs to events, and back."""

from fetaflow.readers.reading import as_events, read
from fetaflow.readers.settings import parse_duration, parse_time
from fetaflow.readers.snapshots import snapshot_files
from fetaflow.readers.writing import write_events

__all__ = ["as_events", "parse_duration", "parse_time", "read", "snapshot_files", "write_events"]
