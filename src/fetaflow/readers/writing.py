"""Events to a file that `read` gives back the same."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from fetaflow.errors import FetaflowError, one_of
from fetaflow.progress import shows_progress
from fetaflow.readers.files import COMPRESSORS
from fetaflow.readers.graphs import write_graphml
from fetaflow.readers.reading import as_events, read
from fetaflow.readers.spreadsheets import escaped
from fetaflow.readers.table import MODES_COLUMN, WRITTEN_HERE, as_text, is_text

_FORMATS = {
    ".csv": "csv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".graphml": "graphml",
    ".dat": "feta",
    ".txt": "feta",
    ".feta": "feta",
}
# What a name can't hold in each format.
_FORBIDDEN = {
    "csv": r"[\x00\r]",
    "feta": r'[\x00-\x20\x{85}\pZ"]|^[#%]',
    "graphml": r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]",
}
_BEYOND_FETA = {"action": "removals", "group": "the group column, which says what links were made together"}


@shows_progress("Writing")
def write_events(
    events: pd.DataFrame,
    path: str | PathLike[str],
    format: str | None = None,
    directed: bool = False,
    modes: int | None = None,
) -> None:
    """Write events as "csv", "parquet", "feta" (`u v time` lines) or "graphml"; by default, by suffix.

    A further .gz, .bz2 or .xz compresses. What the format can't hold raises FetaflowError, and leaves any
    file at `path` as it was. Every format keeps each link's direction; `directed` marks a GraphML graph so.
    `modes=2` is noted in a column. By default, that is done if the events were read as two modes.
    """
    path = Path(path).expanduser()
    writers: dict[str, Callable[[pd.DataFrame, Path], None]] = {
        "csv": _write_csv,
        "parquet": _write_parquet,
        "feta": _write_feta,
        "graphml": partial(_write_graphml, directed=directed),
    }
    format = one_of("format", format or _format_of(path), tuple(writers))
    events = as_events(events)
    has_two_modes = (
        events.attrs["reading"].get("how", {}).get("modes") == "two" if modes is None else modes == 2
    )
    events = _with_text_names(events, format)
    if has_two_modes and format != "feta":
        events = events.assign(**{MODES_COLUMN: 2})
    elif has_two_modes and events["source"].isin(events["target"]).any():
        raise FetaflowError("FETA's list would merge two kinds of node that share names. Write CSV.")
    with replacing(path) as draft:
        writers[format](events, draft)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            yield (draft := Path(folder, path.name))
            draft.replace(path)
    except OSError as error:
        raise FetaflowError(f"{path} can't be written: {error.strerror}.") from None


def _format_of(path: Path) -> str:
    inner = path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path
    if inner.suffix.lower() not in _FORMATS:
        raise FetaflowError(f"Can't tell a format from {path.name}. End it in one of {', '.join(_FORMATS)}.")
    return _FORMATS[inner.suffix.lower()]


def _open(path: Path) -> Any:
    compressor = COMPRESSORS.get(path.suffix.lower())
    return compressor.open(path, "wb") if compressor else path.open("wb")


def _with_text_names(events: pd.DataFrame, format: str) -> pd.DataFrame:
    labels = pd.concat([events["source"], events["target"]])
    if not is_text(labels) and labels.dtype.kind != "i":
        names = as_text(labels.drop_duplicates())
        for name in names[names.duplicated()][:1]:
            raise FetaflowError(f"Two nodes would both be written as {name!r}. Give them distinct names.")
    if format in _FORBIDDEN and labels.dtype.kind != "i":
        names = as_text(labels)
        unfit = [names[names.str.contains(_FORBIDDEN[format])]]
        if format != "graphml":  # Text is read with its accents composed.
            accented = names[~names.str.isascii()].drop_duplicates()
            unfit.append(accented[accented != accented.str.normalize("NFC")])
        for name in pd.concat(unfit)[:1]:
            raise FetaflowError(f"The {format} format can't hold the name {name!r}. Parquet can.")
    events = events.assign(source=as_text(events["source"]), target=as_text(events["target"]))
    events.attrs = {}
    return events.drop(columns="time") if events["time"].isna().all() else events


def _write_csv(events: pd.DataFrame, path: Path) -> None:
    # Arrow writes 2.0 as 2, which would come back a whole number.
    whole = [name for name, values in events.items() if values.dtype.kind == "f" and (values % 1 == 0).all()]
    events = events.assign(
        **{name: escaped(as_text(events[name])) for name in events if events[name].dtype.kind == "O"}
    )
    _write_text(events.astype(dict.fromkeys(whole, "str")), path, ",", header=True)


def _write_text(events: pd.DataFrame, path: Path, separator: str, header: bool) -> None:
    quoting = "none" if separator == " " else "needed"
    options = arrow_csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
    with _open(path) as stream:
        if header and separator == " ":  # In CSV, the quotes round every name say this.
            stream.write(WRITTEN_HERE)
        if header:  # Arrow would put it in quotes.
            stream.write(separator.join(events.columns).encode() + b"\n")
        arrow_csv.write_csv(pa.Table.from_pandas(events, preserve_index=False), stream, options)


def _write_parquet(events: pd.DataFrame, path: Path) -> None:
    with _open(path) as stream:
        events.to_parquet(stream, index=False)


def _write_graphml(events: pd.DataFrame, path: Path, directed: bool) -> None:
    dated = [name for name, values in events.items() if values.dtype.kind == "M"]
    with _open(path) as stream:
        write_graphml(events.astype(dict.fromkeys(dated, "str")), stream, directed)


def _write_feta(events: pd.DataFrame, path: Path) -> None:
    if "action" in events and (events["action"] == "add").all():
        events = events.drop(columns="action")
    for column in events.columns.difference(["source", "target", "time"]):
        held = _BEYOND_FETA.get(column, f"the {column} column")
        raise FetaflowError(f"FETA's list can't hold {held}. Write CSV, Parquet or GraphML.")
    if "time" in events:
        events = events.assign(time=_whole_times(events["time"].to_numpy()))
    _write_text(events, path, " ", header=False)
    # FETA's own lists have no header, so one is added only where the columns would be in doubt.
    with suppress(FetaflowError):
        if read(path, format="text")[events.columns].equals(events):
            return
    _write_text(events, path, " ", header=True)


def _whole_times(times: np.ndarray) -> np.ndarray:
    whole = times.astype("M8[s]" if times.dtype.kind == "M" else np.int64)
    if (whole != times).any():
        raise FetaflowError(
            f"FETA's list holds whole times or seconds, not {times[whole != times][0]}. Write CSV or Parquet."
        )
    return whole.astype(np.int64)
