"""Files, tables and graphs to events, and back."""

from fetaflow.readers.nodes import graph_nodes, read_node_column, read_nodes
from fetaflow.readers.reading import as_events, read
from fetaflow.readers.settings import parse_duration, parse_time
from fetaflow.readers.writing import write_events

__all__ = [
    "as_events",
    "graph_nodes",
    "parse_duration",
    "parse_time",
    "read",
    "read_node_column",
    "read_nodes",
    "write_events",
]
