"""What `generate` and `evaluate` need of a benchmark, be it a release or anyone's table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...release.contents.manifest import JudgingRules
from .naming import Listing, OutputNames
from .pictures import Pictures
from .plan import Plan


@dataclass(frozen=True)
class Job:
    """What an editor is given for one sample."""

    id: str
    sources: Sequence[bytes]  # the files as they are published
    instruction: str
    unreadable: str = ""  # why it has no sources


@dataclass(frozen=True)
class Originals:
    """A sample's first source and its target, as they are published."""

    id: str
    source: bytes
    target: bytes | None


class Benchmark(Protocol):
    """Samples with the rules by which they are scored. Opening one reads no image."""

    fixed_folder: Path | None  # in which nothing may be written
    judging: JudgingRules
    protocols: Collection[str]
    listings: Sequence[Listing]
    names: OutputNames
    departures: list[str]  # from the benchmark as it is published
    given: str  # which instructions editors get, if not its usual ones

    def plan(self, pictures: Pictures, ids: Collection[str]) -> Plan:
        """Prepare these samples' images for the judge."""
        ...

    def jobs(self, ids: Collection[str]) -> Iterator[Job]:
        """Only a few samples' images are in memory at a time."""
        ...

    def originals(self, ids: Collection[str]) -> Iterator[Originals]: ...


def instructions_given(language: str | None, *, explicit: bool) -> str:
    """`language` is None for the benchmark's usual one."""
    instructions = "the explicit instructions" if explicit else "the instructions"
    if language:
        return f"{instructions} in {language}"
    return instructions if explicit else ""
