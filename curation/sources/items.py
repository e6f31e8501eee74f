"""One thing that a source holds."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

MAX_BYTES = 1_000_000_000
TOO_LARGE = f"larger than the limit of {MAX_BYTES // 10**6:,} MB"


class Item(NamedTuple):
    """A file, an archive's member, a Parquet cell or a URL, as a source lists it."""

    name: str  # within the source, as people see it
    file: str = ""  # that holds it, within the source's root
    part: str = ""  # where in that file; see `Reader`
    stamp: str = ""
    status: Literal["ok", "rejected", "skipped"] = "ok"
    reason: str = ""
    columns: Mapping[str, str] = MappingProxyType({})


class Address(NamedTuple):
    """Where an image's bytes are. Any process on the same file system can read them."""

    path: str
    part: str = ""
