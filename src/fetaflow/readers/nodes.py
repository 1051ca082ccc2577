"""Tables of values that belong to nodes."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fetaflow.errors import FetaflowError, unknown
from fetaflow.readers.formats import read_table
from fetaflow.readers.options import Options
from fetaflow.readers.table import Table, as_text, frame_table, is_blank
from fetaflow.readers.times import as_numbers
from fetaflow.readers.vocabulary import columns_named, plain

_NO_NUMBER = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", "-", ".", "?")


def read_nodes(source: str | PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    """A column for each attribute, indexed by the nodes' names as text.

    The names are in the column headed node, id or name, or else in a DataFrame's own index or the first
    column. A column of numbers becomes floats, and any other text.

    >>> read_nodes(pd.DataFrame({"age": ["31", "n/a"], "Node": [7, 8]}))["age"].to_dict()
    {'7': 31.0, '8': nan}
    """
    if isinstance(source, pd.DataFrame):
        table = frame_table(_with_names(source), "The table of nodes", "DataFrame", from_file=False)
    else:
        table = read_table(Path(source).expanduser(), Options(header=True))
    if len(table.columns) < 2 or not _is_headed(table):
        raise FetaflowError(
            f"{table.name} needs a header, and a column of the nodes' names beside their values, such as "
            f"`node,fitness`. It starts:\n{table.preview()}"
        )
    return _attributes(table)


def read_node_column(path: str | PathLike[str], name: str) -> pd.Series | np.ndarray:
    """One attribute: by node name or, where the file has one value a line, in the file's order."""
    path = Path(path).expanduser()
    table = read_table(path, Options(header=True))
    if len(table.columns) <= 2 and not _heads_column(table, name):
        table = read_table(path, Options(header=False))
    if len(table.columns) == 1:
        return _typed(table.columns[0]).to_numpy()
    if table.header is None:
        return _typed(table.columns[1]).set_axis(_names(table, 0)).rename(name)
    attributes = _attributes(table)
    matches = [label for label in attributes if plain(label) == plain(name)]
    if not matches and attributes.shape[1] != 1:
        raise unknown(f"column of {path}:", name, attributes)
    return attributes[name if name in matches else (matches or attributes.columns)[0]]


def _heads_column(table: Table, name: str) -> bool:
    header, values = table.header or [""], table.columns[-1]
    if plain(name) in map(plain, header) or columns_named("node", header):
        return True
    with_header = pd.concat([pd.Series(header[-1:]), as_text(values)])
    return _typed(values).dtype.kind == "f" and _typed(with_header).dtype.kind != "f"


def _with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame, with its index as the column of names unless another column holds them."""
    index, header = frame.index, [str(label) for label in frame.columns]
    if index.name is None and index.dtype.kind == "i" and len(header) > 1:
        counts_rows = index.equals(pd.RangeIndex(len(index))) and frame.dtypes.iloc[0].kind != "f"
        if counts_rows or _name_column(header) is not None:
            return frame
    names = pd.Series(index.to_flat_index(), index=index, name="node")
    return pd.concat([names, frame.loc[:, [plain(label) != "node" for label in header]]], axis=1)


def _name_column(header: list[str]) -> int | None:
    if columns_named("node", header[:1]) or columns_named("member", header[:1]):
        return (columns_named("node", header)[:1] if plain(header[0]) == "name" else [0])[0]
    return next(iter(columns_named("node", header)), None)


def _is_headed(table: Table) -> bool:
    """A first row of data has a number, or a value that comes again, where an attribute's name belongs."""
    if table.header is None or _name_column(table.header) is not None or not table.from_file:
        return table.header is not None
    return not any(
        _typed(pd.Series([label])).dtype.kind == "f" or (values == label).any()
        for label, values in zip(table.header[1:], table.columns[1:], strict=True)
        if label
    )


def _attributes(table: Table) -> pd.DataFrame:
    header = table.header or []
    key = _name_column(header) or 0
    labels = pd.Index(header)
    filled = [at for at, values in enumerate(table.columns) if at != key and not is_blank(values).all()]
    kept = [at for at in filled if header[at]]
    if labels[kept].has_duplicates:
        twice = labels[kept][labels[kept].duplicated()][0]
        raise FetaflowError(f"{table.name} has two columns named {twice!r}. Rename one.")
    columns = {header[at]: _typed(table.columns[at]) for at in kept}
    return pd.DataFrame(columns, index=range(len(table))).set_axis(_names(table, key))


def _names(table: Table, column: int) -> pd.Index:
    names = as_text(table.names(column, "node's name"))
    table.refuse(
        names.duplicated(),
        f"an earlier row has this node. Keep one, or if {table.label(column)} is not the nodes' names, "
        "head their column `node`.",
    )
    return pd.Index(names, name="node")


def _typed(values: pd.Series) -> pd.Series:
    """Floats if every cell is a number or says that it has none. In text only a blank is missing."""
    values = values.infer_objects()
    if values.dtype.kind in "iufb":
        return pd.Series(values.to_numpy(np.float64, na_value=np.nan))
    text = as_text(values).reset_index(drop=True)
    filled = ~text.fillna("").str.strip().str.lower().isin(_NO_NUMBER)
    numbers = as_numbers(text[filled].str.strip()) if filled.any() else None
    if numbers is None or np.isnan(numbers).any():
        return text.mask(is_blank(text))
    return pd.Series(numbers, index=text.index[filled], dtype=np.float64).reindex(text.index)


def graph_nodes(graph: Any) -> pd.DataFrame | None:
    """The attributes of a NetworkX graph's nodes, less those of several values, such as positions."""
    rows = [
        {key: value for key, value in data.items() if pd.api.types.is_scalar(value)}
        for _, data in graph.nodes(data=True)
    ]
    names = pd.Index(list(graph), dtype=object, name="node", tupleize_cols=False)
    return pd.DataFrame(rows, index=names) if any(rows) else None
