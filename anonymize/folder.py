"""The same treatment for any folder of images, with no project."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..core.errors import EditwrightError
from ..core.formats.files import write_atomically
from ..core.formats.folders import shown, walk
from ..core.formats.hashing import digest_file
from ..core.images import UnreadableImage, decode, load_image
from ..core.progress import progress
from ..core.workspace.assets import Assets
from .detection.faces import Pixels
from .detection.photos import Photo, detect
from .finishing.editing import FaceEditor
from .finishing.finisher import Finisher
from .review.audit import Case, Pair, write_audit
from .review.figures import GateFigures, gate_figures
from .swapping.gate import Gate
from .swapping.outcomes import Outcome
from .swapping.treatment import Swapper

_SUFFIXES = {".png": (".png",), ".jpg": (".jpg", ".jpeg", ".jfif")}


@dataclass(frozen=True)
class TreatedFile:
    """What became of one image in the folder. `output` is None if it was held back."""

    path: str
    output: str | None
    outcome: Outcome


def check_destination(source: Path, target: Path, audit: Path | None) -> None:
    """Refuse folders in which original faces would end up among the new ones."""
    if not source.is_dir():
        raise EditwrightError(f"{source} is not a folder. Name a folder of images.")
    if target.resolve().is_relative_to(source.resolve()) or source.resolve().is_relative_to(target.resolve()):
        raise EditwrightError(f"{source} and {target} overlap, which would mix old and new faces. Choose another OUT.")
    if audit and audit.resolve().is_relative_to(target.resolve()):
        raise EditwrightError(f"The audit shows the original faces, so it cannot be in {target}. Choose another place.")


def treat_folder(
    swapper: Swapper,
    source: Path,
    target: Path,
    audit: Path | None,
    *,
    overwrite: bool,
    editor: FaceEditor | None = None,
) -> tuple[list[TreatedFile], GateFigures | None]:
    """Write each image in `source` to `target` with its faces swapped or blurred. An audit brings figures."""
    paths = [source / entry.name for entry in walk(source) if not entry.skip]
    if not paths:
        raise EditwrightError(f"{source} holds no images. Name another folder.")
    if editor and not overwrite and target.is_dir() and any(target.iterdir()):  # Known only after paying, otherwise.
        raise EditwrightError(
            f"{target} has files that the editor's could replace. Choose an empty folder, or add --overwrite."
        )
    _ = swapper.donors  # A wrong folder should stop the run before the long search.
    start = time.perf_counter()
    photos, outcomes = _read_photos(swapper, paths)
    gate = Gate(swapper.backend, [detection.embedding for photo in photos.values() for detection in photo.faces])
    target.mkdir(parents=True, exist_ok=True)
    # Tries that fail the gate are stored too, so they must not lie in the target.
    with tempfile.TemporaryDirectory() as scratch:
        assets = Assets(Path(scratch))
        with progress("Swapping faces", len(photos)) as advance:
            treated = swapper.treat(list(photos.values()), gate, 0, assets.add, advance)
        seconds = time.perf_counter() - start
        if editor:
            finisher = Finisher(swapper.backend, editor, Path(scratch, "finishing"))
            with progress("Finishing faces", len(photos)) as advance:
                treated = finisher.finish(list(photos.values()), treated, gate, assets, advance)
        outcomes.update(zip(photos, treated, strict=True))
        figures = gate_figures(list(outcomes.values()), swapper.backend, seconds) if audit else None
        names = _output_names([path.relative_to(source) for path in paths], [outcomes[path] for path in paths])
        done = {}
        files = {}
        for path, name in zip(paths, names, strict=True):
            output = shown(name.as_posix()) if name else None
            done[path] = TreatedFile(shown(path.relative_to(source).as_posix()), output, outcomes[path])
            if name:
                files[target / name] = outcomes[path].output or ""
        _write_outputs(files, assets, overwrite=overwrite)
        if audit:
            cases = [
                Case(item.path, "", item.outcome.reason, [Pair("Image", partial(load_image, path), item.outcome)])
                for path, item in done.items()
                if item.outcome.faces
            ]
            write_audit(audit, cases, assets.open, figures=figures)
    return list(done.values()), figures


def _read_photos(swapper: Swapper, paths: Sequence[Path]) -> tuple[dict[Path, Photo], dict[Path, Outcome]]:
    """The readable images with their faces, and an outcome for each of the others."""
    photos = {}
    unreadable = {}
    with progress("Finding faces", len(paths)) as advance:
        for path in paths:
            try:
                decoded = decode(path)
                faces = detect(swapper.backend, np.asarray(decoded.image))
                photos[path] = Photo(digest_file(path), partial(_pixels, path), decoded.lossless, decoded.size, faces)
            except UnreadableImage as error:
                unreadable[path] = Outcome(output=None, reason=error.reason)
            advance(1)
    return photos, unreadable


def _write_outputs(files: dict[Path, str], assets: Assets, *, overwrite: bool) -> None:
    """Write each asset to its file, or none of them if one would replace something else."""
    for file, asset in files.items():
        if file.exists() and not overwrite and digest_file(file) != Path(asset).stem:
            raise EditwrightError(f"{file} exists and differs. Choose an empty folder, or add --overwrite.")
    for file, asset in files.items():
        write_atomically(file, assets.read(asset))


def _pixels(path: Path) -> Pixels:
    return np.asarray(load_image(path))


def _output_names(paths: Sequence[Path], outcomes: Sequence[Outcome]) -> list[Path | None]:
    """The same name where it fits the format; otherwise with the format's suffix added, and never taken twice."""
    taken = {path.as_posix().casefold() for path in paths}
    names: list[Path | None] = []
    for path, outcome in zip(paths, outcomes, strict=True):
        suffix = Path(outcome.output or "").suffix
        if suffix and path.suffix.lower() not in _SUFFIXES[suffix]:
            while path.as_posix().casefold() in taken:
                path = path.with_name(path.name + suffix)
            taken.add(path.as_posix().casefold())
        names.append(path if suffix else None)
    return names
