"""The commands for stage 2: collect and scan."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import AsJson, Budget
from .picking import supply_lines
from .printing import show, usage_words

if TYPE_CHECKING:
    from ..curation.collect import Collected
    from ..workflows.curating.collecting import Scanned

_LISTED = 40


Executor = Annotated[
    Literal["local", "ray"], typer.Option(help="With ray, RAY_ADDRESS names a cluster; without it one is started.")
]


@app.command()
def collect(executor: Executor = "local", budget: Budget = None, as_json: AsJson = False) -> None:
    """Stage 2: read the sources, screen and embed the images, and pick a varied set that fits each task."""
    from ..workflows.curating.collecting import collect

    result = collect(HERE, executor, budget)
    show(as_json, result, collected_lines(result))


@app.command()
def scan(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder, an archive or a Parquet file.")],
    embedder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Also finds cropped and mirrored copies. A hub id or a folder.")
    ] = None,
    min_side: Annotated[int | None, typer.Option(metavar="N", min=1, help="In pixels. Default: 256.")] = None,
    executor: Executor = "local",
    as_json: AsJson = False,
) -> None:
    """Say which files are usable, copies or faulty. Needs no project, and changes nothing."""
    from ..workflows.curating.collecting import scan

    result = scan(folder, embedder=embedder, min_side=min_side, executor=executor)
    show(as_json, {"files": result.files.to_dicts()}, _scanned_lines(result, embedder))


def collected_lines(result: "Collected") -> Iterator[str]:
    if any(result.files.values()):
        yield _counts(result.files)
    for reason, number in result.rejections.items():
        yield f"  {number:,} rejected: {reason}"
    if result.unlicensed:
        yield (
            f"No known licence for {count(result.unlicensed, 'image')}, which cannot be released without one. "
            "Give `license` under [[sources]] or in metadata.csv."
        )
    yield from supply_lines(result.tasks)
    if result.usage.calls:
        yield f"Checking images took {usage_words(result.usage)}."
    picked = f"Picked {count(result.added, 'new sample')}."
    yield f"{picked} See {result.report}" if result.report else picked


def _scanned_lines(result: "Scanned", embedder: str | None) -> Iterator[str]:
    dropped = [file for file in result.files.to_dicts() if file["status"] in ("duplicate", "rejected")]
    for file in dropped[:_LISTED]:
        yield f"{file['path']}: {file['status']}: {file['reason']}"
    if len(dropped) > _LISTED:
        yield f"... and {len(dropped) - _LISTED:,} more; --json lists every file."
    yield _counts(result.counts)
    if not embedder:
        from ..core.settings import DEFAULT_EMBEDDER

        yield f"To find cropped and mirrored copies too, add --embedder {DEFAULT_EMBEDDER}."


def _counts(files: Mapping[str, int]) -> str:
    return (
        f"{count(files['ok'], 'usable image')}, {count(files['duplicate'], 'duplicate')}, "
        f"{files['rejected']:,} rejected, {count(files['skipped'], 'other file')} skipped."
    )
