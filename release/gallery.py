"""A static page to browse a release. It is made from the release alone, so it shows only what was released."""

from pathlib import Path
from typing import Any

from ..core.errors import EditwrightError
from ..core.formats.files import write_atomically
from ..core.formats.hashing import digest, digest_bytes
from ..core.formats.templates import for_script, render
from ..core.images import decode, encode
from ..core.progress import cores, in_parallel, progress
from ..core.workspace.assets import suffix_of
from .contents.manifest import DIFFICULTY_FIELDS, read_manifest
from .contents.rows import Row
from .reading import rows_of

_PAGE = Path(__file__).with_name("pages") / "gallery.html"
_MARK = ".editwright-gallery"  # says what the gallery was made from, once it is whole
_THUMBNAIL = 480
_SHOWN = ("id", "task", "instructions", "explicit_instructions", "rationale", "checklist", "attribution", "review")


def write_gallery(release: Path, folder: Path) -> Path:
    """Write the page and return its path. Images of an earlier gallery that this release lacks are deleted."""
    manifest = read_manifest(release)
    page = folder / "index.html"
    if folder.resolve().is_relative_to(release.resolve()):
        raise EditwrightError(f"{folder} is inside the release, which must not change. Choose another folder.")
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise EditwrightError(f"{folder} holds other files. Choose an empty folder.")
    # The empty page stands for the templates, so that a gallery is written again once they have changed.
    made_from = digest(manifest.hash, render(_PAGE, title="", manifest=manifest, data=""))
    if page.exists() and (folder / _MARK).read_text() == made_from:
        return page
    write_atomically(folder / _MARK, "")

    entries = {}
    with progress("Making the gallery", len(manifest.samples)) as advance:
        for row, entry in in_parallel(lambda row: _entry(folder, row), rows_of(release, manifest), min(cores(), 8)):
            entries[row["id"]] = entry
            advance(1)
    _delete_unused(folder, {name for entry in entries.values() for name in (*entry["images"], entry["target"])})
    data = {
        "tasks": [task.model_dump() for task in manifest.tasks],
        "samples": [entries[sample.id] for sample in manifest.samples],
    }
    title = f"{manifest.name} {manifest.version}"
    write_atomically(page, render(_PAGE, title=title, manifest=manifest, data=for_script(data)))
    write_atomically(folder / _MARK, made_from)
    return page


def _entry(folder: Path, row: Row) -> dict[str, Any]:
    """Save a row's images, and return the JSON from which the page shows it."""
    entry = {key: row[key] for key in _SHOWN}
    entry["key"] = row.get("key")
    if row.get("family"):
        entry["rendered"] = f"rendered: {row['family']}, {row['difficulty']}"
    entry |= {key: row[key] for key in DIFFICULTY_FIELDS if row.get(key)}
    entry["images"] = [_save_image(folder, image["bytes"]) for image in row["source_images"]]
    entry["target"] = _save_image(folder, row["target_image"]["bytes"]) if row["target_image"] else None
    return entry


def _save_image(folder: Path, data: bytes) -> str:
    name = digest_bytes(data)[:20] + suffix_of(data)
    thumbnail = folder / "small" / f"{name}.jpg"
    if not thumbnail.exists():
        write_atomically(folder / "images" / name, data)
        write_atomically(thumbnail, encode(decode(data, _THUMBNAIL).image, lossless=False, quality=78))
    return name


def _delete_unused(folder: Path, used: set[str]) -> None:
    unused = [path for path in folder.glob("images/*") if path.name not in used]
    unused += [path for path in folder.glob("small/*") if path.stem not in used]
    for path in unused:
        path.unlink()
