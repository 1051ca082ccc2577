"""A file of any format to a table."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from fetaflow.errors import FetaflowError
from fetaflow.readers.bgp import is_bgp_table
from fetaflow.readers.delimited import read_delimited
from fetaflow.readers.files import as_utf8, load
from fetaflow.readers.graphs import read_graph_file
from fetaflow.readers.options import Options
from fetaflow.readers.table import Table, frame_table
from fetaflow.readers.workbooks import sheet_as_csv

_FORMATS = {
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".graphml": "graphml",
    ".gexf": "gexf",
}
_UNREAD = (".xls", ".ods", ".json", ".jsonl", ".gml", ".dot", ".pkl", ".npz", ".mat", ".7z", ".rar", ".zst")


def format_of(path: Path, suffix: str, options: Options) -> str:
    if suffix in _UNREAD and not options.format:
        raise FetaflowError(
            f"{path}: {suffix} files are not read. Save it as CSV, xlsx, Parquet, GraphML or GEXF."
        )
    return options.format or _FORMATS.get(suffix, "text")


def read_table(path: Path, options: Options, loaded: tuple[str, bytes] | None = None) -> Table:
    """The table in a file. Pass what `load` returned, if it has been called already."""
    suffix, data = loaded or load(path, options.archive_member)
    name, format = str(path), format_of(path, suffix, options)
    if options.sheet is not None and format != "xlsx":
        raise FetaflowError(f"sheet is set, but {name} is not a workbook.")
    if format == "parquet":
        return frame_table(_parquet(data, name), name, "Parquet", from_file=True)
    if format == "xlsx":
        sheet, cells = sheet_as_csv(data, name, options.sheet)
        text = as_utf8(cells, "utf-8", name)
        table = read_delimited(
            text, lambda: text, f"{name}, sheet {sheet!r}", replace(options, separator=",")
        )
        table.how["layout"] = f"xlsx, sheet {sheet!r}"
        del table.how["separator"]
        return table
    if format != "text":
        return read_graph_file(data, name, format)
    if is_bgp_table(data):
        raise FetaflowError(f"{name} is a `show ip bgp` table. Set kind=snapshots.")

    def reload() -> bytes:
        return as_utf8(load(path, options.archive_member)[1], options.encoding, name)

    return read_delimited(as_utf8(data, options.encoding, name), reload, name, options)


def _parquet(data: bytes, name: str) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        return parquet.read_table(pa.BufferReader(data)).to_pandas(
            integer_object_nulls=True, ignore_metadata=True
        )
    except (pa.ArrowException, OSError) as error:
        raise FetaflowError(f"{name} can't be read as Parquet: {error}") from None
