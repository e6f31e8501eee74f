"""Everything in a source as catalogue records, and the way back from a record to its bytes."""

import json
import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import read_bytes
from ...core.formats.folders import Entry, entry_of, shown, walk
from ...core.formats.licenses import spdx_id
from ...core.project import OpenProject
from ...core.settings import Source
from ...core.workspace.catalog import SourceFile
from .archives import list_archive
from .hub import dataset_folder
from .items import Address, Item
from .metadata import SIDECARS, with_metadata
from .parquet import list_parquet
from .urls import downloads_of, list_urls

_CONTAINERS = ("zip", "tar", "parquet")


def list_source(project: OpenProject, source: Source) -> list[SourceFile]:
    license_of = cache(lambda words: spdx_id(words) or words)

    def record(item: Item) -> SourceFile:
        location = os.fsencode(item.file) + b"\0" + item.part.encode()
        file = SourceFile(source.name, shown(item.name), location, item.stamp, None, item.status, item.reason)
        if item.status == "skipped":
            return file
        columns = dict(item.columns)
        license, author, url = (columns.pop(key, "") for key in ("license", "author", "url"))
        license = license_of(license) or source.license
        author = author or source.author
        return file._replace(license=license, author=author, url=url, columns=json.dumps(columns) if columns else "")

    items = list_urls(project, source) if source.urls else _items(project, source)
    return [record(item) for item in items]


def addresser(project: OpenProject) -> Callable[[SourceFile], Address]:
    """A function from a catalogue record to where its bytes are."""
    sources = {source.name: source for source in project.settings.sources}
    root = cache(lambda name: str(_root_of(project, sources.get(name) or Source(path=name))))

    def address_of(file: SourceFile) -> Address:
        name, _, part = file.location.partition(b"\0")
        return Address(os.path.join(root(file.source), os.fsdecode(name)), part.decode())

    return address_of


def _root_of(project: OpenProject, source: Source) -> Path:
    if source.urls:
        return downloads_of(project)
    if source.dataset:
        return dataset_folder(project, source)
    path = project.resolve(source.path)
    return path if path.is_dir() else path.parent


def _items(project: OpenProject, source: Source) -> list[Item]:
    root = _root_of(project, source)
    path = project.resolve(source.path)
    if source.path and not path.exists():
        raise EditwrightError(
            f"The source {path} does not exist. Correct its path in editwright.toml or taxonomy.yaml."
        )
    if source.path and not path.is_dir():
        entry = entry_of(str(path), path.name)
        if entry.kind not in ("image", *_CONTAINERS):
            raise EditwrightError(
                f"{path} is not a folder, an image, a zip or tar archive, or a Parquet file. "
                "If it lists URLs, write `urls` in place of `path`."
            )
        return list(_expanded(project, source, root, entry, prefix=""))
    entries = list(walk(root, (project.work, project.releases, project.held_out, project.reports)))
    if source.include:  # Tables and sidecars stay, since they hold the licences.
        names = {entry.name for entry in entries if any(fnmatchcase(entry.name, glob) for glob in source.include)}
        names |= {name.rpartition(".")[0] + suffix for name in names for suffix in SIDECARS}
        entries = [entry for entry in entries if entry.kind == "table" or entry.name in names]
    items = [item for entry in entries for item in _expanded(project, source, root, entry, prefix=f"{entry.name}/")]
    return with_metadata(items, root, lambda item: read_bytes(root / item.file))


def _expanded(project: OpenProject, source: Source, root: Path, entry: Entry, prefix: str) -> Iterator[Item]:
    """A plain file as one item, or all that an archive or Parquet file holds."""
    if entry.kind not in _CONTAINERS:
        yield Item(entry.name, entry.name, "", entry.stamp, "skipped" if entry.skip else "ok", entry.skip)
        return
    # Listing a compressed archive means unpacking it all, so the list is kept.
    path = root / entry.name
    stamp = f"{entry.stamp}:{source.column}"
    stored = project.db.rows("SELECT items FROM listings WHERE path = ? AND stamp = ?", bytes(path), stamp)
    if stored:
        listing = stored[0][0]
    else:
        items = list_parquet(path, source.column) if entry.kind == "parquet" else list_archive(path, entry.kind)
        items = items or [Item("", status="skipped", reason="it holds nothing")]
        listing = json.dumps([(item.name, item.part, item.status, item.reason, dict(item.columns)) for item in items])
        project.db.run("INSERT OR REPLACE INTO listings VALUES (?, ?, ?)", bytes(path), stamp, listing)
    for name, part, status, reason, columns in json.loads(listing):
        if "target" in columns:
            columns["target"] = prefix + columns["target"]
        yield Item(prefix + name if name else entry.name, entry.name, part, entry.stamp, status, reason, columns)
