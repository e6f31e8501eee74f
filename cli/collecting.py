"""The commands for stage 2: collect and scan."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .app import AsJson, app, count, short_line, show, working

if TYPE_CHECKING:
    from ..curation.collect import Collected

_LISTED = 40


class ExecutorName(StrEnum):
    LOCAL = "local"
    RAY = "ray"


Executor = Annotated[
    ExecutorName, typer.Option(help="With ray, RAY_ADDRESS names a cluster; without it one is started.")
]


@app.command()
def collect(executor: Executor = ExecutorName.LOCAL, as_json: AsJson = False) -> None:
    """Stage 2: read the sources, screen and embed the images, and pick a varied set for each task."""
    from ..curation.collect import collect
    from .quotas import vlm_of

    with working() as project:
        result = collect(project, vlm_of(project), executor.value)
    show(as_json, asdict(result), collected_lines(result))


@app.command()
def scan(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder, an archive or a Parquet file.")],
    embedder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Also finds cropped and mirrored copies. A hub id or a folder.")
    ] = None,
    min_side: Annotated[int | None, typer.Option(metavar="N", min=1, help="In pixels. Default: 256.")] = None,
    executor: Executor = ExecutorName.LOCAL,
    as_json: AsJson = False,
) -> None:
    """Say which files are usable, copies or faulty. Needs no project, and changes nothing."""
    from ..curation.scan import scan

    files = scan(folder, embedder, min_side, executor.value)
    rows = [
        {
            "path": file.path,
            "status": file.status,
            **{key: getattr(file, key) or None for key in ("reason", "duplicate_of", "score", "license", "author")},
        }
        for file in files
    ]
    dropped = [
        f"{file.path}: {file.status}: {file.reason}" for file in files if file.status in ("duplicate", "rejected")
    ]
    lines = [
        *dropped[:_LISTED],
        f"... and {len(dropped) - _LISTED:,} more; --json lists every file." * (len(dropped) > _LISTED),
        _counts(Counter(file.status for file in files)),
        "To find cropped and mirrored copies too, add --embedder facebook/dinov2-small." * (not embedder),
    ]
    show(as_json, {"files": rows}, lines)


def collected_lines(result: "Collected") -> Iterator[str]:
    yield _counts(result.files)
    yield from (f"  {number:,} rejected: {reason}" for reason, number in result.rejections.items())
    if result.unlicensed:
        yield (
            f"No known licence for {count(result.unlicensed, 'image')}, which cannot be released without one. "
            "Give `license` under [[sources]] or in metadata.csv."
        )
    yield f"Picked {count(result.added, 'new sample')}." + f" See {result.report}" * bool(result.report)
    if result.short:
        yield short_line(result.short)


def _counts(files: Mapping[str, int]) -> str:
    return (
        f"{count(files['ok'], 'usable image')}, {count(files['duplicate'], 'duplicate')}, "
        f"{files['rejected']:,} rejected, {count(files['skipped'], 'other file')} skipped."
    )
