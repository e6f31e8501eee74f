"""Writing a new project's files."""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from ...core import settings
from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.folders import kind_by_name
from ...core.formats.licenses import HOW_TO_NAME, spdx_id
from ...core.models.hub import can_download
from ...core.progress import notice
from ...core.project import is_project
from ...release.building.licensing import fitting
from ...taxonomy import tree
from .taxonomy import read_preset

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class FirstSource:
    """The one entry under [[sources]] that a new project has."""

    path: str
    license: str

    @classmethod
    def of(cls, images: Path | None, license: str) -> "FirstSource":
        """With no `images`, it is the folder `photos` in the project."""
        if images and not _can_hold_images(images):
            raise EditwrightError(
                f"{images} is not a folder, an archive or a Parquet file. Give --images a folder of photos."
            )
        if license and not spdx_id(license):
            raise EditwrightError(f'"{license}" is not a licence that Editwright knows. {HOW_TO_NAME}')
        return cls(str(images.resolve()) if images else "photos", spdx_id(license) or "")


def create_project(root: Path, preset: str, images: Path | None, license: str) -> None:
    taxonomy = tree.preset_text(preset)
    languages = ["en", "zh"] if preset == "cpi" else None
    # The other presets follow published benchmarks, whose formulas stay the headline.
    rank_by = "effective" if preset == "starter" else "score"
    # With no photos to embed, there is no reason to ask the Hub for an embedder.
    embedder = None if read_preset(preset).takes_photos else settings.DEFAULT_EMBEDDER
    source = FirstSource.of(images, license)
    write_project(root, taxonomy, source, languages=languages, rank_by=rank_by, embedder=embedder)


def write_project(
    root: Path,
    taxonomy: str,
    source: FirstSource,
    *,
    languages: list[str] | None = None,
    max_uses: int | None = None,
    rank_by: str = "effective",
    embedder: str | None = None,
) -> None:
    """Write the settings, the taxonomy and the files around them, overwriting nothing."""
    python = shlex.quote(sys.executable).replace("$", "$$").replace("#", r"\#")
    files = {
        tree.FILE_NAME: taxonomy,
        "Makefile": _template("Makefile.in").replace("@PYTHON@", python),
        ".gitignore": _template("gitignore"),
        ".env": _template("env"),
    }
    if is_project(root):
        raise EditwrightError(f"{root} is a project already. Choose another folder.")
    for name, text in files.items():
        if (root / name).exists() and (root / name).read_bytes() != text.encode():
            raise EditwrightError(f"{root / name} exists and would be overwritten. Choose an empty folder.")

    document: Any = tomlkit.parse(_template(settings.FILE_NAME))
    document["name"] = root.resolve().name
    document["sources"][0].update(path=source.path, license=source.license)
    document["collect"]["embedder"] = embedder or _available_embedder()
    document["release"]["license"] = fitting(source.license or "CC0-1.0")
    document["evaluate"]["rank_by"] = rank_by
    if languages:
        document["languages"] = languages
    if max_uses:
        document["collect"]["max_uses"] = max_uses

    for name, text in files.items():
        write_atomically(root / name, text, 0o600 if name == ".env" else 0o644)
    if not (root / source.path).exists():
        (root / source.path).mkdir()
    # The settings come last, since they are what marks the folder as a project.
    write_atomically(root / settings.FILE_NAME, tomlkit.dumps(document))


def _can_hold_images(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and kind_by_name(path.name) in ("zip", "tar", "parquet"))


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _available_embedder() -> str:
    default = settings.DEFAULT_EMBEDDER
    fallback = settings.FALLBACK_EMBEDDER
    if can_download(default, "config.json") or not can_download(fallback, "config.json"):
        return default
    notice(f"Cannot download {default}, so this project's settings name {fallback} as its embedder.")
    return fallback
