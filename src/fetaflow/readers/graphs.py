"""NetworkX graphs, GraphML and GEXF, to a table of links and back."""

import io
from typing import Any

import pandas as pd

from fetaflow.errors import FetaflowError
from fetaflow.readers.table import Table, frame_table

# A graph keeps neither the order of its links nor, if undirected, their direction. These attributes do.
_ORDER = "fetaflow_order"
_SOURCE = "fetaflow_source"


def read_graph_file(data: bytes, name: str, format: str) -> Table:
    import networkx as nx

    try:
        if format == "graphml":
            graph = nx.read_graphml(io.BytesIO(data), force_multigraph=True)
        else:
            graph = nx.read_gexf(io.BytesIO(data))
    except (SyntaxError, nx.NetworkXError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise FetaflowError(f"{name} can't be read as {format}: {error}") from None
    return graph_table(graph, name, format, from_file=True)


def graph_table(graph: Any, name: str, layout: str, from_file: bool) -> Table:
    """A row per edge, and a column per edge attribute."""
    rows = [_row(*edge) for edge in graph.edges(data=True)]
    if not rows:
        raise FetaflowError(f"{name} has no links.")
    # As objects, so that one missing value does not turn long whole numbers into floats.
    frame = pd.DataFrame(rows, dtype=object)
    frame = frame.drop(columns=[_SOURCE, "networkx_key"], errors="ignore")
    if _ORDER in frame:
        frame = frame.sort_values(_ORDER).drop(columns=_ORDER)
    labels = frame[["source", "target"]]
    frame = frame.infer_objects()
    if frame["source"].dtype != frame["target"].dtype or frame["source"].dtype.kind == "f":
        frame[["source", "target"]] = labels
    table = frame_table(frame, name, layout, from_file)
    table.named_only = True
    if unlinked := sum(degree == 0 for _, degree in graph.degree):
        table.how["nodes without links, left out"] = str(unlinked)
    return table


def _row(one: Any, other: Any, attributes: dict[str, Any]) -> dict[str, Any]:
    if attributes.get(_SOURCE, one) != one:
        one, other = other, one
    row = {"source": one, "target": other}
    row |= {key: value for key, value in attributes.items() if key not in row}
    if spells := row.pop("spells", None):  # GEXF's periods of presence
        row.setdefault("start", min((start for start, _ in spells if start is not None), default=None))
    return row


def write_graphml(events: pd.DataFrame, stream: Any, directed: bool) -> None:
    """An edge per event, parallel where a link repeats."""
    import networkx as nx

    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    for order, row in enumerate(events.to_dict("records")):
        source, target = row.pop("source"), row.pop("target")
        graph.add_edge(source, target, key=order, **row, **{_ORDER: order, _SOURCE: source})
    nx.write_graphml_xml(graph, stream)
