"""Reading text as people save it, and writing files that are whole or absent."""

import os
import tempfile
from pathlib import Path

from ..errors import EditwrightError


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
    """The folder for downloads and exports that all of a user's projects share."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("EDITWRIGHT_CACHE") or home / "editwright")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise EditwrightError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_text(path: Path, data: bytes | None = None) -> str:
    """Read a text file in any common encoding. `data` is its content, if that was read already."""
    if data is None:
        data = read_bytes(path)
    try:
        return decode_text(data)
    except UnicodeError as error:
        raise EditwrightError(
            f"{path}: cannot tell how this text is encoded. Save it as UTF-8, uncompressed."
        ) from error


def decode_text(data: bytes) -> str:
    """Decode bytes in the encoding that chardet finds. Raises `UnicodeError` if they are not text."""
    import chardet

    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # By default it reads 200 kB, and would miss an accent that first comes after them.
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise UnicodeError("the bytes are not text")
    return data.decode(encoding)
