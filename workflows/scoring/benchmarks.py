"""Opening whatever a user names as a benchmark, and listing the published ones."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.versions import Version
from ...core.project import is_project
from ...core.workspace.folder import secret_in
from ...curation.importing.locating import HUB, HubDataset, TableOptions
from ...evaluation.benchmarks.benchmark import Benchmark
from ...evaluation.benchmarks.imported_keys import ProjectKeys
from ...evaluation.benchmarks.outside import OutsideBenchmark
from ...evaluation.benchmarks.published import PUBLISHED
from ...evaluation.benchmarks.releases import Release
from ...evaluation.protocols import PROTOCOLS
from ...release.contents import checksums, manifest
from ..arguments import AnyPath, as_path
from ..locating import find_release
from ..opening import reading

_AVERAGES = {"samples": "mean over samples", "tasks": "mean over tasks", "marks": "mean over all marks"}


@dataclass(frozen=True)
class PublishedBenchmark:
    """A benchmark whose layout and arithmetic Editwright knows."""

    layout: str
    title: str
    source: str | None  # on the Hub; None for one that comes as files
    files: list[str]
    protocol: str
    headline: str
    judges: list[str]
    outputs: str


def open_benchmark(
    root: Path, name: AnyPath | None, table: TableOptions, language: str | None = None, *, explicit: bool = False
) -> Benchmark:
    """`table` says how to read `name`, if that is no release. None is the project's latest release."""
    source = "" if name is None else os.fspath(name)
    hub = None
    if source.startswith(HUB) and not Version.parse(source.partition("@")[2]):
        hub = HubDataset.of(source, secret_in(root, "HF_TOKEN") or None)
    if _is_table(source, hub):
        return OutsideBenchmark(replace(table, source=source), hub, language, explicit=explicit)
    release = find_release(root, name)
    if table.says_how:
        raise EditwrightError(
            "--config, --split, --layout, --map and --images are for a table, and this is a release. Leave them out; "
            "--only takes the name of a subset."
        )
    return Release(release, language, explicit=explicit, keys=project_keys(root))


def project_keys(root: Path) -> ProjectKeys | None:
    """None if the folder is no project."""
    if not is_project(root):
        return None
    with reading(root) as project:
        return ProjectKeys.of(project)


def published_benchmarks() -> list[PublishedBenchmark]:
    listed = []
    for layout in PUBLISHED:
        headline = "accuracy" if layout.headline == "accuracy" else _AVERAGES[layout.averaging]
        listed.append(
            PublishedBenchmark(
                layout=layout.name,
                title=layout.title,
                source=f"{HUB}{layout.hub}" if layout.hub else None,
                files=list(layout.tables),
                protocol=layout.protocol,
                headline="Elo" if PROTOCOLS[layout.protocol].compares_pairs else headline,
                judges=[judge.model for judge in layout.judges],
                outputs=layout.example_output,
            )
        )
    return listed


def _is_table(source: str, hub: HubDataset | None) -> bool:
    """A release is told by its manifest and its checksums, or by its version."""
    if hub:
        return not {manifest.FILE_NAME, checksums.FILE_NAME} <= set(hub.names)
    path = as_path(source)
    if not source or not path.exists():
        return bool(path.suffix) and not source.startswith(HUB) and "@" not in source and not Version.parse(path.name)
    if path.is_file():
        return True
    is_release = (path / checksums.FILE_NAME).exists() or (
        (path / manifest.FILE_NAME).exists() and (path / "data").is_dir()
    )
    return not (is_release or is_project(path))
