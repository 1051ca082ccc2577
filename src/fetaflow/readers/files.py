"""A path to its bytes, through compression and archives, and bytes to UTF-8 text."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePath

from fetaflow.errors import FetaflowError, unknown

COMPRESSORS = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
# What publishers and operating systems put beside the data.
_SIDE_FILE = re.compile(r"(^|/)(\.[^/.]|~\$|__MACOSX/|readme|licen[cs]e|thumbs\.db|desktop\.ini)", re.I)
_KONECT_DATA = re.compile(r"(^|/)out\.[^/]+$")
_DAMAGED = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def is_side_file(name: str) -> bool:
    return bool(_SIDE_FILE.search(name))


def load(path: Path, member: str | None = None) -> tuple[str, bytes]:
    """The innermost file's suffix and bytes."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise FetaflowError(f"{path}: no such file.") from None
    except IsADirectoryError:
        raise FetaflowError(f"{path} is a folder. For a folder of dated files, set kind=snapshots.") from None
    except OSError as error:
        raise FetaflowError(f"{path} can't be opened: {error.strerror}.") from None
    if not data:
        raise FetaflowError(f"{path} is empty.")
    try:
        return _unpack(path, PurePath(path.name.lower().replace(".tgz", ".tar.gz")), data, member)
    except _DAMAGED as error:
        raise FetaflowError(
            f"{path} can't be unpacked; it is cut short, damaged or misnamed: {error}"
        ) from None


def _unpack(path: Path, name: PurePath, data: bytes, member: str | None) -> tuple[str, bytes]:
    if name.suffix in COMPRESSORS:
        with COMPRESSORS[name.suffix].open(io.BytesIO(data)) as stream:
            return _unpack(path, PurePath(name.stem), stream.read(), member)
    if name.suffix == ".zip":
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            member = _pick(path, [item.filename for item in zipped.infolist() if not item.is_dir()], member)
            return _unpack(path, PurePath(member.lower()), zipped.read(member), None)
    if name.suffix == ".tar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            member = _pick(path, [item.name for item in tar if item.isfile()], member)
            content = tar.extractfile(member) or io.BytesIO()
            return _unpack(path, PurePath(member.lower()), content.read(), None)
    if member is not None:
        raise FetaflowError(f"archive_member is set, but {path} is not a zip or tar archive.")
    return name.suffix, data


def _pick(path: Path, names: list[str], member: str | None) -> str:
    if member is not None:
        if member not in names:
            raise unknown(f"archive_member of {path}:", member, names)
        return member
    names = [name for name in names if not is_side_file(name)]
    names = [name for name in names if _KONECT_DATA.search(name)] or names
    if not names:
        raise FetaflowError(f"{path} holds no data file.")
    if len(names) > 1:
        raise FetaflowError(
            f"{path} holds {len(names)} files ({', '.join(names[:8])}). Set archive_member to the one to "
            "read; if they are snapshots, unpack them into a folder."
        )
    return names[0]


def as_utf8(data: bytes, encoding: str, name: str) -> bytes:
    """UTF-8 with no byte-order mark, with composed accents, and with \\n at the ends of lines."""
    if encoding != "utf-8" or not data.isascii():
        try:
            data = unicodedata.normalize("NFC", data.decode(encoding).removeprefix("\ufeff")).encode()
        except LookupError:
            raise FetaflowError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
        except UnicodeDecodeError as error:
            raise _not_text(data, error.start, encoding, name) from None
    if b"\0" in data:
        raise _not_text(data, data.index(b"\0"), encoding, name)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _not_text(data: bytes, offset: int, encoding: str, name: str) -> FetaflowError:
    line = data.count(b"\n", 0, offset) + 1
    return FetaflowError(
        f"{name}, line {line} is not {encoding} text (byte {data[offset]:#04x}). Save it as UTF-8, or set "
        "encoding (cp1252 or utf-16 for files from Windows). A compressed file needs its suffix, such as .gz."
    )
