"""Licence, author and address of each file, from the metadata tables in its source."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.folders import METADATA_NAMES
from ..core.licenses import spdx_id
from ..core.progress import notice
from ..core.tables import read_table

_ALIASES = {"filename": "file_name", "file": "file_name", "licence": "license", "creator": "author"}


@dataclass(frozen=True)
class Credit:
    license: str = ""
    author: str = ""
    url: str = ""


def read_credits(paths: Sequence[Path]) -> dict[Path, Credit]:
    """`paths` are all files of one source. A table names files relative to its own folder."""
    tables = [path for path in paths if path.name.lower() in METADATA_NAMES]
    known: dict[str, list[Path]] = defaultdict(list)
    for path in paths if tables else ():
        for spelling in {_spelling(path), _spelling(path).casefold()}:
            known[spelling].append(path)
    credits: dict[Path, Credit] = {}
    given_at: dict[Path, str] = {}
    for table in tables:
        unmatched = []
        for row in read_table(table, ["file_name"], _ALIASES):
            named = _spelling(table.parent / row["file_name"])
            matches = known.get(named) or known.get(named.casefold(), [])
            matches = [path for path in matches if _spelling(path) == named] or matches
            if len(matches) != 1 or not row["file_name"]:
                unmatched.append(row)
                continue
            credit = Credit(spdx_id(row["license"]) or row["license"], row["author"], row["url"])
            if credits.setdefault(matches[0], credit) != credit:
                raise EditwrightError(
                    f"{table}:{row.line}: {row['file_name']} has other credits at {given_at[matches[0]]}. "
                    "Keep one of the two rows."
                )
            given_at[matches[0]] = f"{table}:{row.line}"
        if unmatched:
            notice(
                f'{table}:{unmatched[0].line}: there is no file "{unmatched[0]["file_name"]}". '
                f"{len(unmatched)} row(s) match no file and are not used."
            )
    return credits


def _spelling(path: Path) -> str:
    return unicodedata.normalize("NFC", os.path.normpath(str(path).replace("\\", "/")))
