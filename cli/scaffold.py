"""Writing a new project's files."""

import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from ..core import settings
from ..core.errors import EditwrightError
from ..core.formats.files import write_atomically
from ..core.formats.folders import kind_by_name
from ..core.formats.licenses import HOW_TO_NAME, spdx_id
from ..core.models.hub import can_download
from ..core.progress import notice
from ..release.building.licensing import fitting
from ..taxonomy import tree

_TEMPLATES = Path(__file__).with_name("templates")


def create_project(
    root: Path,
    taxonomy: str,
    images: Path | None,
    license: str,
    changes: Mapping[str, Mapping[str, object]] | None = None,
) -> None:
    """`changes` replace values in the settings, by table ("" for none) and key."""
    python = shlex.quote(sys.executable).replace("$", "$$").replace("#", r"\#")
    files = {
        tree.FILE_NAME: taxonomy,
        "Makefile": _template("Makefile.in").replace("@PYTHON@", python),
        ".gitignore": _template("gitignore"),
        ".env": _template("env"),
    }
    source = source_entry(images, license)
    if (root / settings.FILE_NAME).exists():
        raise EditwrightError(f"{root} is a project already. Choose another folder.")
    for name, text in files.items():
        if (root / name).exists() and (root / name).read_bytes() != text.encode():
            raise EditwrightError(f"{root / name} exists and would be overwritten. Choose an empty folder.")
    document: Any = tomlkit.parse(_template(settings.FILE_NAME))
    document["name"] = root.resolve().name
    document["sources"][0].update(source)
    document["collect"]["embedder"] = _available_embedder()
    document["release"]["license"] = fitting(source["license"] or "CC0-1.0")
    for table, values in (changes or {}).items():
        (document[table] if table else document).update(values)
    for name, text in files.items():
        write_atomically(root / name, text, 0o600 if name == ".env" else 0o644)
    if not images:
        (root / source["path"]).mkdir(exist_ok=True)
    # The settings come last, since they are what marks the folder as a project.
    write_atomically(root / settings.FILE_NAME, tomlkit.dumps(document))


def source_entry(images: Path | None, license: str) -> dict[str, str]:
    if images and not (
        images.is_dir() or (images.is_file() and kind_by_name(images.name) in ("zip", "tar", "parquet"))
    ):
        raise EditwrightError(
            f"{images} is not a folder, an archive or a Parquet file. Give --images a folder of photos."
        )
    if license and not spdx_id(license):
        raise EditwrightError(f'"{license}" is not a licence that Editwright knows. {HOW_TO_NAME}')
    return {"path": str(images.resolve()) if images else "photos", "license": spdx_id(license) or ""}


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _available_embedder() -> str:
    default, fallback = settings.DEFAULT_EMBEDDER, settings.FALLBACK_EMBEDDER
    if can_download(default, "open_clip_config.json") or not can_download(fallback, "config.json"):
        return default
    notice(f"Cannot download {default}, so this project's settings name {fallback} as its embedder.")
    return fallback
