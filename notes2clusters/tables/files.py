"""A file's bytes, unpacked, and its text as UTF-8."""

import codecs
import gzip
import io
import re
import zlib
from pathlib import Path

import chardet

from notes2clusters.errors import UserError
from notes2clusters.tables import limits

_BLOCK = 2**24
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ASCII = bytes(range(128))
_POLISH_IN_UTF8 = re.compile("|".join("ąćęłńóśźż’–").encode())
_WINDOWS_ONLY = re.compile(rb"[\x80-\x9f]")


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is gzipped."""
    try:
        packed = path.stat().st_size
        limits.check_size(str(path), packed, packed)
        data = path.read_bytes()
    except OSError as error:
        raise UserError(
            f"{path} cannot be read: {error.strerror}. Check the path and its permissions."
        ) from None
    return _gunzip(data, str(path)) if data.startswith(b"\x1f\x8b") else data


def read_lines(source: Path | bytes, encoding: str | None) -> list[str]:
    """The lines of a text file, or of what was piped in."""
    name, data = (
        (str(source), read_bytes(source)) if isinstance(source, Path) else ("The input", source)
    )
    return [line.decode() for line in to_utf8(data, name, encoding)[0].splitlines()]


def _gunzip(data: bytes, name: str) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while block := file.read(_BLOCK):
                unpacked.write(block)
                limits.check_size(name, unpacked.tell(), len(data))
    except (OSError, EOFError, zlib.error):
        raise UserError(f"{name}: the gzip file is damaged or cut short. Copy it again.") from None
    return unpacked.getvalue()


def to_utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """`data` as UTF-8 without a byte-order mark, and the encoding that it was in."""
    encoding = encoding or _detect(data)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise UserError(
            f"--encoding {encoding} is not an encoding. Try utf-8, windows-1250 or iso-8859-2."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(
            f"{name}, line {line}: the text is not valid {encoding}. "
            "Name its encoding with --encoding, or save the whole file as UTF-8."
        ) from None
    recoded = data if encoding == "utf-8" else text.encode()
    return recoded.removeprefix(codecs.BOM_UTF8), encoding


def _detect(data: bytes) -> str:
    # Any bytes decode in a one-byte encoding, so those that the bytes rule out are not offered:
    # a damaged UTF-8 file must be refused, not read as Windows-1250.
    letters = data.translate(None, _ASCII)
    candidates = list(_UNICODE)
    if not _POLISH_IN_UTF8.search(letters):
        candidates += ["cp1250"] if _WINDOWS_ONLY.search(letters) else ["cp1250", "iso8859-2"]
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=candidates, no_match_encoding="utf-8"
    )["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found).lower()
