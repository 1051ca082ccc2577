"""The cache. An entry's key is made of its inputs' keys, its settings and the code that makes it.

So an entry is never out of date: when anything changes, a different entry is asked for.
"""

import errno
import fcntl
import hashlib
import json
import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from fetaflow.errors import FetaflowError
from fetaflow.storage import DOCUMENT, VERSION

# Relative to the working folder, so that Snakemake sees no path with a user's characters in it.
FOLDER = Path(".fetaflow")
WORK = FOLDER / "work"
KEY = "[0-9a-f]{20}"
PARTIAL = ".partial"
_IN_DOCUMENT = {"value": "contents", "tables": "tables"}  # so `fetaflow.load` opens events and histories
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
)


@dataclass
class Result:
    """What a job leaves: a value for later jobs, rows for the result tables, files for the result folder."""

    value: Any = None
    tables: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)


Entry = str | Result  # a path in the cache; or, for a report of objects in memory, the result itself


def key_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


@contextmanager
def draft(folder: Path) -> Iterator[Path]:
    """A file to write and then rename, so that its target is whole whatever kills the process."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{os.urandom(10).hex()}{PARTIAL}"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def write_durably(path: Path, data: bytes = b"") -> None:
    """Add to a file, and wait until all of it is on the disk."""
    with path.open("ab") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def write_json(path: Path, data: Any) -> None:
    with draft(path.parent) as partial:
        write_durably(partial, json.dumps(data, indent=1).encode())
        partial.replace(path)


def save(path: Path, result: Result) -> None:
    from fetaflow.pipeline.encoding import encode

    with draft(path.parent) as partial:
        with zipfile.ZipFile(partial, "w") as archive:
            parts = {key: encode(archive, getattr(result, part), part) for part, key in _IN_DOCUMENT.items()}
            archive.writestr(DOCUMENT, json.dumps({"version": VERSION} | parts))
            for name, content in result.files.items():
                archive.writestr(f"files/{name}", content)
        write_durably(partial)
        partial.replace(path)


def load(path: Entry, part: str = "value") -> Any:
    """An entry's `value` or `tables`, without reading the rest."""
    if isinstance(path, Result):
        return getattr(path, part)
    from fetaflow.pipeline.encoding import decode

    try:
        with zipfile.ZipFile(path) as archive:
            return decode(archive, json.loads(archive.read(DOCUMENT))[_IN_DOCUMENT[part]])
    except FetaflowError:  # such as a component that is not defined
        raise
    except _DAMAGE as error:
        Path(path).unlink(missing_ok=True)
        raise FetaflowError(f"{path} was damaged ({error}). Run the command again to rebuild it.") from None


def text(path: Path) -> str:
    """An entry's value, if that is text, without importing pandas; else nothing."""
    with suppress(OSError, *_DAMAGE), zipfile.ZipFile(path) as archive:
        return str(json.loads(archive.read(DOCUMENT))["contents"]["value"])
    return ""


def files(path: Entry) -> Iterator[tuple[str, bytes]]:
    if isinstance(path, Result):
        yield from path.files.items()
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.startswith("files/"):
                yield name.removeprefix("files/"), archive.read(name)


def is_whole(path: Path) -> bool:
    """Whether an entry has its document, and each of its parts the checksum that it was written with."""
    with suppress(OSError, *_DAMAGE), zipfile.ZipFile(path) as archive:
        return not archive.testzip() and json.loads(archive.read(DOCUMENT)).keys() >= {"contents", "tables"}
    return False


def refuse_links(folder: Path) -> None:
    """In a folder from someone else, a link could lead what is written to any of the user's files."""
    below = (Path(parent, name) for parent, *names in os.walk(folder) for name in chain(*names))
    for link in filter(Path.is_symlink, chain([folder], below)):
        raise FetaflowError(f"{link.absolute()} is a link, which fetaflow does not follow there. Delete it.")


def require_users_cache() -> Path:
    """fetaflow's folder in it."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    try:
        with draft(folder / "fetaflow") as trial:
            trial.touch()
    except OSError as error:
        raise FetaflowError(
            f"fetaflow and Snakemake keep files in {folder}, which can't be written ({error.strerror}). "
            "Name a folder that can: export XDG_CACHE_HOME=FOLDER."
        ) from None
    return folder / "fetaflow"


def lock(folder: Path = FOLDER) -> None:
    """Hold the cache until this process ends. The system lets go even if it is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EAGAIN):
            raise
        raise FetaflowError(
            f"Another run is using {folder.absolute().parent}. Wait for it to end, or use another folder."
        ) from None


def contents(folder: Path) -> dict[str, list[Path]]:
    """The cache's files by stage. Only what is named by a key is ours, and links are not followed."""
    found = defaultdict(list)
    for parent, _, names in os.walk(folder) if not folder.is_symlink() else ():
        for path in (Path(parent, name) for name in names):
            top = path.relative_to(folder).parts[0]
            if ours := re.fullmatch(rf"(?:(\w+)-)?{KEY}\.(zip|json|log|tsv|done|partial)", path.name):
                found[ours[1] or top].append(path)
            elif top == "downloads" and re.fullmatch(KEY, path.parent.name):
                found[top].append(path)
            elif path.name == "publish_results.log":
                found[path.stem].append(path)
    return dict(sorted(found.items()))


def clear(folder: Path) -> None:
    refuse_links(folder / "lock")
    lock(folder)
    paths = list(chain(*contents(folder).values()))
    for path in paths:
        path.unlink()
    for parent in sorted(
        {own for path in paths for own in path.parents if folder in own.parents}, reverse=True
    ):
        with suppress(OSError):  # it holds something that is not ours
            parent.rmdir()
