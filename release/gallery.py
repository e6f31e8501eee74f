"""A static page to browse a release. It is made from the release alone, so it shows only what was released."""

from pathlib import Path
from typing import Any

from ..core.errors import EditwrightError
from ..core.formats.files import write_atomically
from ..core.formats.hashing import digest_bytes
from ..core.formats.templates import for_script, render
from ..core.images import decode, encode
from ..core.progress import cores, in_parallel, progress
from ..core.workspace.assets import suffix_of
from .contents.manifest import read_manifest
from .contents.rows import Row
from .reading import rows_of

_PAGE = Path(__file__).with_name("pages") / "gallery.html"
_MARK = ".editwright-gallery"
_THUMBNAIL = 480
_SHOWN = ("id", "task", "instructions", "explicit_instructions", "rationale", "checklist", "attribution", "review")


def write_gallery(release: Path, folder: Path) -> Path:
    """Images of an earlier gallery in the folder that this release lacks are deleted."""
    manifest, page = read_manifest(release), folder / "index.html"
    if folder.resolve().is_relative_to(release.resolve()):
        raise EditwrightError(f"{folder} is inside the release, which must not change. Choose another folder.")
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise EditwrightError(f"{folder} holds other files. Choose an empty folder.")
    if page.exists() and (folder / _MARK).read_text() == manifest["hash"]:
        return page
    write_atomically(folder / _MARK, "")

    def picture(data: bytes) -> str:
        name = digest_bytes(data)[:20] + suffix_of(data)
        if not (folder / "small" / f"{name}.jpg").exists():
            write_atomically(folder / "images" / name, data)
            write_atomically(
                folder / "small" / f"{name}.jpg", encode(decode(data, _THUMBNAIL).image, lossless=False, quality=78)
            )
        return name

    def entry(row: Row) -> dict[str, Any]:
        target = row["target_image"] and picture(row["target_image"]["bytes"])
        return {key: row[key] for key in _SHOWN} | {
            "images": [picture(i["bytes"]) for i in row["source_images"]],
            "target": target,
        }

    entries = {}
    with progress("Making the gallery", len(manifest["samples"])) as advance:
        for row, made in in_parallel(entry, rows_of(release, manifest), min(cores(), 8)):
            entries[row["id"]] = made
            advance(1)
    used = {name for made in entries.values() for name in (*made["images"], made["target"])}
    for path in (*folder.glob("images/*"), *folder.glob("small/*")):
        if (path.name if path.parent.name == "images" else path.stem) not in used:
            path.unlink()
    data = {"tasks": manifest["tasks"], "samples": [entries[sample["id"]] for sample in manifest["samples"]]}
    write_atomically(
        page, render(_PAGE, title=f"{manifest['name']} {manifest['version']}", manifest=manifest, data=for_script(data))
    )
    write_atomically(folder / _MARK, manifest["hash"])
    return page
