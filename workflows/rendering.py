"""Rendering a benchmark with no project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..curation.rendering.families import built_in, family_named
from ..curation.rendering.folder import write_benchmark
from .arguments import AnyPath, as_path, check_at_least, public


@dataclass(frozen=True)
class RenderedBenchmark:
    """A folder that `generate` and `evaluate` take."""

    folder: Path
    samples: int
    families: dict[str, str]
    """Each one's protocol, by its name."""


@public
def render(folder: AnyPath, *, families: str | Sequence[str] = (), count: int = 6, seed: int = 0) -> RenderedBenchmark:
    """Draw a benchmark with known answers. The same arguments give the same files.

    Args:
        folder: It gets `samples.jsonl`, the sources in `images`, and the targets and near misses in `answers`.
        families: Their names. The default is all.
        count: Samples of each family, over three difficulties.
        seed: Another one gives another benchmark of the same difficulty.
    """
    check_at_least("count", count, 1)
    given = [families] if isinstance(families, str) else families
    names = [name.strip().lower().replace("_", "-") for entry in given for name in entry.split(",")]
    chosen = [family_named(name) for name in dict.fromkeys(names or built_in())]
    samples = write_benchmark(as_path(folder), chosen, count, seed)
    return RenderedBenchmark(as_path(folder), samples, {family.name: family.protocol for family in chosen})
