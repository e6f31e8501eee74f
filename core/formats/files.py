"""Reading text as people save it, and writing files that are whole or absent."""

import codecs
import os
import re
import tempfile
from pathlib import Path

from ..errors import EditwrightError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def write_atomically(path: Path, data: bytes | str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, scratch = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(data.encode() if isinstance(data, str) else data)
            stream.flush()
            os.fsync(stream.fileno())
        os.chmod(scratch, mode)
        os.replace(scratch, path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def shared_cache() -> Path:
    """What all of a user's projects share."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("EDITWRIGHT_CACHE") or home / "editwright")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise EditwrightError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_text(path: Path, data: bytes | None = None) -> str:
    """`data` is the file's content, if that was read already."""
    try:
        return decode_text(read_bytes(path) if data is None else data)
    except UnicodeDecodeError as error:
        raise EditwrightError(f"{path}: cannot tell how this text is encoded. Save it as UTF-8.") from error


def decode_text(data: bytes, western: str = "cp1252") -> str:
    """UTF-8, UTF-16, UTF-32, GBK, or else the `western` code page."""
    return data.decode(_encoding_of(data, western))


def _encoding_of(data: bytes, western: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data[:200].count(0) > len(data[:200]) // 4:
        return "utf-16-le" if data[1:200:2].count(0) > data[:200:2].count(0) else "utf-16-be"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # Common Chinese characters are two high bytes; an accent in a Western word is one.
        paired = 2 * len(re.findall(rb"[\xa1-\xfe]{2}", data))
        return "gb18030" if paired > 0.7 * len(re.findall(rb"[\x80-\xff]", data)) else western
    return "utf-8"
