"""A stored file: a zip of one JSON document and the Parquet tables that it names. See docs/storage.md."""

import json
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from fetaflow.errors import FetaflowError
from fetaflow.progress import shows_progress
from fetaflow.readers.writing import replacing

from . import DOCUMENT, VERSION
from .contents import Reader, Writer
from .version_1 import load_pickle

_ZIP_START = b"PK\x03\x04"


@shows_progress("Saving")
def save(value: Any, path: str | PathLike[str]) -> None:
    with replacing(Path(path).expanduser()) as draft, zipfile.ZipFile(draft, "w") as archive:
        document = {"version": VERSION, "contents": Writer(archive).encode(value)}
        archive.writestr(DOCUMENT, json.dumps(document, indent=1, allow_nan=False))


def load(path: str | PathLike[str]) -> Any:
    """`fetaflow.load`, for a file."""
    path = Path(path).expanduser()
    try:
        with path.open("rb") as stream:
            is_zip = stream.read(len(_ZIP_START)) == _ZIP_START
            stream.seek(0)
            return _load_archive(zipfile.ZipFile(stream)) if is_zip else load_pickle(stream)
    except FetaflowError as error:
        raise FetaflowError(f"{path} can't be loaded. {error}") from None
    except (
        zipfile.BadZipFile,
        pa.ArrowException,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
    ) as error:
        raise FetaflowError(f"{path} is damaged, or cut short. Copy or save it again.") from error
    except OSError as error:
        raise FetaflowError(f"{path} can't be loaded: {error.strerror or 'it is damaged'}.") from None


def _load_archive(archive: zipfile.ZipFile) -> Any:
    if DOCUMENT not in archive.namelist():
        raise FetaflowError("It is not a file that save wrote. For a file of links, use read and prepare.")
    document = json.loads(archive.read(DOCUMENT))
    if document["version"] != VERSION:
        raise FetaflowError(
            f"Its format is version {document['version']}, and this release knows those up to {VERSION}. "
            "Upgrade fetaflow."
        )
    return Reader(archive).decode(document["contents"])
