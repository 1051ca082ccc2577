"""Delimited text to a table of strings, with Arrow's CSV reader."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fetaflow.errors import FetaflowError
from fetaflow.readers.layout import QUOTED, SEPARATOR_NAMES, Layout, find_layout, records, shape, tidy
from fetaflow.readers.options import Options
from fetaflow.readers.table import Table, from_arrow
from fetaflow.readers.vocabulary import known_names

_SAMPLE_ROWS = 200
_BLOCK_BYTES = 1 << 22
_KONECT = re.compile(rb"%\s*((?:sym|asym|bip)\s+\w+)")
_EXCEL_SEPARATOR = re.compile(rb'"?sep=(.)"?\n')
_MATRIX_SIZE = re.compile(rb"(?:%.*\n|\s*\n)+.*\n")


def read_delimited(data: bytes, reload: Callable[[], bytes], name: str, options: Options) -> Table:
    """Read UTF-8 text. The table keeps no copy of it: to quote a bad row, it calls `reload`."""
    konect = _KONECT.match(data)
    konect_words = " ".join(konect[1].decode().split()) if konect else ""
    options = _with_declared_layout(data, options, name)
    layout = _layout(data, options, name)
    if options.comments is None:
        options = replace(options, comments=_comment_marks(data, layout, name, options.skip_rows))
        if options.comments != "#%":
            layout = _layout(data, options, name)
    header = layout.header or _commented_header(data, layout, options)
    ends_mid_line = not data.endswith(b"\n")

    def body(data: bytes) -> bytes | memoryview:
        start = _line_offset(data, layout.first_line)
        if _has_comment(data, options.comments or "", start):
            return _blank_comments(data[start:], options.comments or "")
        return memoryview(data)[start:]

    def locate(row: int) -> str:
        data = reload()
        record = next(islice(records(bytes(body(data)), layout.separator, strict=False), row, None))
        return _quote_line(data, layout.first_line + record.line)

    try:
        columns = _parse(body(data), layout, quoted=b'"' in data, tabs=b"\t" in data, spaces=b" " in data)
    except pa.ArrowInvalid as error:
        raise _bad_row(data, bytes(body(data)), layout, name, error) from None
    how = {
        "layout": "text, " + ("with a header" if header else "no header"),
        "separator": SEPARATOR_NAMES.get(layout.separator, layout.separator),
    }
    if layout.titles:
        how["rows above the header"] = str(layout.titles)
    series = [from_arrow(column) for column in columns]
    return Table(name, series, header, locate, how, konect=konect_words, ends_mid_line=ends_mid_line)


def _with_declared_layout(data: bytes, options: Options, name: str) -> Options:
    """Follow Excel's `sep=;` line, and pass over Matrix Market's line of sizes."""
    if re.match(rb"\s*<(!doctype|html|\?xml)", data, re.I):
        raise FetaflowError(f"{name} holds HTML or XML, not a table. For GraphML or GEXF, set format.")
    if declared := _EXCEL_SEPARATOR.match(data):
        separator = options.separator or declared[1].decode()
        return replace(options, separator=separator, skip_rows=options.skip_rows or 1)
    if data.startswith((b"%%MatrixMarket", b"%MatrixMarket")) and (top := _MATRIX_SIZE.match(data)):
        return replace(options, skip_rows=options.skip_rows or top[0].count(b"\n"))
    return options


def _line_offset(data: bytes, line: int) -> int:
    return sum(map(len, islice(io.BytesIO(data), line)))


def _quote_line(data: bytes, line: int) -> str:
    text = next(islice(io.BytesIO(data), line, None), b"").decode().rstrip("\n")
    return f"line {line + 1} ({text[:200]!r})"


def _layout(data: bytes, options: Options, name: str) -> Layout:
    marks = "#%" if options.comments is None else options.comments
    starts = tuple(mark.encode() for mark in marks)
    lines, rows = [], 0
    for number, line in enumerate(io.BytesIO(data)):
        # `#,from,to` is a header whose first column numbers the rows.
        is_comment = line.lstrip().startswith(starts) and not re.match(rb"#[,;]\w", line)
        lines.append(b"\n" if number < options.skip_rows or is_comment else line)
        rows += bool(lines[-1].strip(b" \t\n,;"))
        if rows == _SAMPLE_ROWS:
            break
    sample = b"".join(lines)
    if options.comments is None and rows < 2 and (names := _marks_in_names(data)):
        return _layout(data, replace(options, comments="".join(set(marks) - names)), name)
    return find_layout(sample, options, name)


def _marks_in_names(data: bytes) -> set[str]:
    """The comment marks that start a second field, as hashtags do, on a line that is no sure comment."""
    second_field = rb"^(?![#%%][\s#%%])(?:[^\n,;\t]+[,;\t] ?|\S+ )%b\w"
    marks = (mark for mark in "#%" if mark.encode() in data)
    return {mark for mark in marks if re.search(second_field % mark.encode(), data, re.M)}


def _comment_marks(data: bytes, layout: Layout, name: str, skip_rows: int) -> str:
    """Which of # and % start comments here. A line such as `#ai,ml,5` may be a link between tags."""
    marks, first_row = "#%", shape(layout.first_row)[1:]
    for mark in "#%":
        last = data.rfind(mark.encode())
        for match in re.compile(rb"^%b\w.*" % mark.encode(), re.M).finditer(
            data, 0, last + 2**16 * (last >= 0)
        ):
            cells = next(records(match[0], layout.separator, strict=False)).cells or []
            if len(cells) != layout.width or shape(cells)[1:] != first_row or len(known_names(cells)) > 1:
                continue
            if mark in _marks_in_names(data):
                marks = marks.replace(mark, "")
                break
            line = data.count(b"\n", 0, match.start())
            if line >= skip_rows:
                raise FetaflowError(
                    f"{name}, {_quote_line(data, line)} could be a comment or a row. "
                    f"Set comments='{mark}' to pass over such lines, or comments='' to read them."
                )
    return marks


def _commented_header(data: bytes, layout: Layout, options: Options) -> list[str] | None:
    """Column names in a comment above the data, as SNAP writes them."""
    if options.header is False:
        return None
    for line in reversed(list(islice(io.BytesIO(data), options.skip_rows, layout.first_line))):
        text = re.sub(r"^\W*((columns|fields|format)\s*:)?", "", line.decode(), flags=re.I).strip()
        cells = re.split(r"\s*[,;|\t]\s*" if re.search(r"[,;|\t]", text) else r"\s+", text)
        if len(cells) == layout.width and len(known_names(cells)) >= 2 and not any(shape(cells)):
            return cells
    return None


def _has_comment(data: bytes, marks: str, start: int) -> bool:
    # The search for one byte is many times faster than the pattern, and usually settles it.
    return any(
        data.find(mark, start) >= 0 and re.compile(rb"\n[ \t]*" + re.escape(mark)).search(data, start)
        for mark in map(str.encode, marks)
    )


def _blank_comments(data: bytes, marks: str) -> bytes:
    comment = rb"(\n)[ \t]*(?:%b).*" % b"|".join(re.escape(mark.encode()) for mark in marks)
    if b'"' in data:
        return re.sub(b"(%b)|%b" % (QUOTED, comment), rb"\1\2", data)
    return re.sub(comment, b"\n", data)


def _parse(
    body: bytes | memoryview, layout: Layout, quoted: bool, tabs: bool, spaces: bool
) -> list[pa.ChunkedArray]:
    """Split the rows. Most files need no tidying, which costs as much as the parse, so it comes second."""
    spaced = layout.separator == " "
    columns = None
    if not (spaced and tabs and spaces):
        columns = _split_if_clean(body, "\t" if spaced and tabs else layout.separator, layout.width, quoted)
    if columns is None:
        text = tidy(bytes(body), layout.separator)
        empty_row = rb"\n[\s%b]*?(?=\n|\Z)" % re.escape(layout.separator.encode())
        try:
            columns = _split(text, layout.separator, layout.width, quoted)
        except pa.ArrowInvalid:  # Empty rows of any width are allowed.
            columns = _split(re.sub(empty_row, b"\n", text), layout.separator, layout.width, quoted)
    # An unclosed quote would swallow the rows after it without a word from Arrow.
    has_breaks = quoted and any(pc.any(pc.match_substring(column, "\n")).as_py() for column in columns)
    if has_breaks and any(cells is None for _, cells in records(bytes(body), layout.separator)):
        raise pa.ArrowInvalid("unpaired quote")
    return _without_empty_rows(columns)


def _split_if_clean(
    body: bytes | memoryview, separator: str, width: int, quoted: bool
) -> list[pa.ChunkedArray] | None:
    try:
        columns = _split(body, separator, width, quoted)
    except pa.ArrowInvalid:
        return None
    for index, column in enumerate(columns):
        if any(map(_is_padded, column.chunks)):
            if quoted:  # Padding inside quotes belongs to the name.
                return None
            columns[index] = pc.utf8_trim_whitespace(column)
    return columns


def _is_padded(chunk: pa.Array) -> bool:
    offsets = np.frombuffer(chunk.buffers()[1], np.int64, len(chunk) + 1)
    text = np.frombuffer(chunk.buffers()[2] or b"", np.int8, offsets[-1])
    if not len(text) or text.min() > ord(" "):  # No space, and no byte outside ASCII.
        return False
    return not pc.utf8_trim_whitespace(chunk).equals(chunk)


def _split(body: bytes | memoryview, separator: str, width: int, quoted: bool) -> list[pa.ChunkedArray]:
    names = [str(index) for index in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(body),
        arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    ).columns


def _without_empty_rows(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    filled = pa.scalar(False)
    for column in columns:
        filled = pc.or_(filled, pc.greater(pc.binary_length(column), 0))
        if pc.all(filled).as_py():
            return columns
    return [column.filter(filled) for column in columns]


def _bad_row(data: bytes, body: bytes, layout: Layout, name: str, error: Exception) -> FetaflowError:
    for line, cells in records(body, layout.separator):
        if cells is None:
            problem = "its quotes don't pair up."
        elif len(cells) != layout.width:
            separator = SEPARATOR_NAMES.get(layout.separator, layout.separator)
            problem = f"expected {layout.width} fields separated by {separator}, but found {len(cells)}."
            if line == 0 and not layout.header:
                problem += " If it is a title, set skip_rows."
            elif len(cells) > layout.width:
                problem += " Put quotes around a name that holds the separator."
        else:
            continue
        return FetaflowError(f"{name}, {_quote_line(data, layout.first_line + line)}: {problem}")
    return FetaflowError(f"{name} can't be read as a table: {error}")
