"""The log that `generate` keeps beside a model's outputs, of what each was made from."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path

from pydantic import JsonValue, TypeAdapter

from ...core.formats.hashing import digest, digest_file

FILE_NAME = ".generated.jsonl"
# Each shard has a file of its own, so that shards can share a network folder, or be copied into one.
_FILES = ".generated*.jsonl"


@dataclass(frozen=True)
class LogEntry:
    """How one output came to be. Older logs lack the fields that have defaults."""

    id: str  # of its sample
    asked: str  # a hash of what the editor was given
    editor: str
    given: str  # which instructions, if not the release's usual ones
    sha256: str  # of the file
    options: dict[str, JsonValue] = field(default_factory=dict)
    concurrency: int | None = None
    budget: float | None = None
    price: float | None = None
    time: float = 0  # in seconds since 1970

    def is_outdated(self, asked: str, path: Path) -> bool:
        """Whether the file was made for another version of its sample. One that was replaced by hand is not."""
        return self.asked != asked and self.sha256 == digest_file(path)


@dataclass(frozen=True)
class Generation:
    """The settings with which `generate` made some of a model's outputs."""

    editor: str
    options: dict[str, JsonValue]
    concurrency: int | None
    budget: float | None  # of each run: money if there is a price, and otherwise calls
    price: float | None  # of one image
    outputs: int

    def __str__(self) -> str:
        parts = [f"{self.outputs:,} made by {self.editor} with {options_in_words(self.options)}"]
        if self.concurrency:
            parts.append(f"{self.concurrency} at a time")
        if self.price is not None:
            parts.append(f"at {self.price:g} each")
        if self.budget is not None:
            unit = " calls" if self.price is None else ""
            parts.append(f"on a budget of {self.budget:g}{unit}")
        return ", ".join(parts)


def generations(entries: Iterable[LogEntry]) -> list[Generation]:
    """Count the entries by their settings, the most usual first."""
    counted: dict[str, Generation] = {}
    for entry in entries:
        settings = entry.editor, entry.options, entry.concurrency, entry.budget, entry.price
        key = digest(settings)
        so_far = counted.get(key) or Generation(*settings, outputs=0)
        counted[key] = replace(so_far, outputs=so_far.outputs + 1)
    return sorted(counted.values(), key=lambda generation: (-generation.outputs, str(generation)))


def options_in_words(options: Mapping[str, JsonValue]) -> str:
    words = []
    for name, value in sorted(options.items()):
        words.append(f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
    return " ".join(words) or "no options"


def read_log(folder: Path) -> dict[str, LogEntry]:
    """The latest entry for each sample, from the files of all shards."""
    entries: dict[str, LogEntry] = {}
    for path in sorted(folder.glob(_FILES)):
        for id, entry in _read_file(path).items():
            if id not in entries or entry.time >= entries[id].time:
                entries[id] = entry
    return entries


def append_to_log(folder: Path, entry: LogEntry, shard: str = "") -> None:
    name = f".generated.{shard}.jsonl" if shard else FILE_NAME
    with (folder / name).open("a", encoding="utf-8") as log:
        log.write("\n" + json.dumps(asdict(entry)))


def _read_file(path: Path) -> dict[str, LogEntry]:
    """A line that a kill cut short is passed over."""
    entries = {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError):
            entry = _entry_reader().validate_python(json.loads(line))
            entries[entry.id] = entry
    return entries


@cache
def _entry_reader() -> TypeAdapter[LogEntry]:
    return TypeAdapter(LogEntry)
