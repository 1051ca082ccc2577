"""An Excel sheet as CSV text, so that titles, headers and bad rows are handled in one place."""

import csv
import io
import warnings
import zipfile
import zlib
from typing import Any

from fetaflow.errors import FetaflowError, unknown
from fetaflow.readers.vocabulary import columns_named


def sheet_as_csv(data: bytes, name: str, sheet: str | None) -> tuple[str, bytes]:
    """The sheet's name and its cells, a line for each of its rows."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            titles = [page.title for page in book.worksheets]
            sheets = {title: _rows(book[title]) for title in titles if sheet in (None, title)}
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError, ValueError) as error:
        raise FetaflowError(f"{name} can't be read as an xlsx workbook: {error}") from None
    if not sheets:
        raise unknown(f"sheet of {name}:", sheet, titles)
    sheet = _data_sheet(sheets, name)
    width = max(map(len, sheets[sheet]), default=0)
    text = io.StringIO()
    csv.writer(text).writerows(row + [""] * (width - len(row)) for row in sheets[sheet])
    return sheet, text.getvalue().encode()


def _rows(page: Any) -> list[list[str]]:
    page.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
    return [[_text(cell) for cell in row] for row in page.iter_rows()]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # An error such as #N/A is a missing value, not a name.
        return ""
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # shown as 007
    return str(value).strip()


def _data_sheet(sheets: dict[str, list[list[str]]], name: str) -> str:
    """The only sheet with a table or, of several, the only one with a column of sources."""
    tables = [title for title, rows in sheets.items() if any(sum(map(bool, row)) > 1 for row in rows)]
    links = [title for title in tables if any(columns_named("source", row) for row in sheets[title][:40])]
    if len(tables) > 1 and len(links) != 1:
        raise FetaflowError(f"{name} has several sheets. Set sheet to one of: {', '.join(tables)}.")
    return (links or tables or list(sheets))[0]
