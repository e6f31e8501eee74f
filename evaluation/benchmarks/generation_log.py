"""The log that `generate` keeps beside a model's outputs, of what each was made from."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ...core.formats.hashing import digest_file

FILE_NAME = ".generated.jsonl"


@dataclass(frozen=True)
class LogEntry:
    """How one output came to be."""

    id: str  # of its sample
    asked: str  # a hash of what the editor was given
    editor: str
    given: str  # which instructions, if not the release's usual ones
    sha256: str  # of the file

    def is_outdated(self, asked: str, path: Path) -> bool:
        """Whether the file was made for another version of its sample. One that was replaced by hand is not."""
        return self.asked != asked and self.sha256 == digest_file(path)


def read_log(folder: Path) -> dict[str, LogEntry]:
    """The latest entry for each sample. A line that a kill cut short is passed over."""
    path = folder / FILE_NAME
    if not path.is_file():
        return {}
    entries = {}
    for line in path.read_bytes().splitlines():
        with suppress(ValueError, KeyError, TypeError):
            values = json.loads(line)
            entries[values["id"]] = LogEntry(*(values[field.name] for field in fields(LogEntry)))
    return entries


def append_to_log(folder: Path, entry: LogEntry) -> None:
    with (folder / FILE_NAME).open("a", encoding="utf-8") as log:
        log.write("\n" + json.dumps(asdict(entry)))
