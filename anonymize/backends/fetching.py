"""Getting face weights from their makers or from a folder, and checking that they are the right ones."""

import bz2
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from ...core.errors import EditwrightError, first_line
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest_file
from ...core.models.face_weights import ACCEPTED, KITS, Weights, model_folders
from ...core.progress import notice, progress


def fetch(backend: str, source: Path | None, *, accepted: bool) -> Path:
    """Install a back end's weights. Sound files are kept, and one that fails its checksum is never installed."""
    kit = KITS[backend]
    folder = model_folders()[0] / backend
    if kit.terms and not (accepted or (folder / ACCEPTED).exists()):
        raise EditwrightError(f"{kit.terms} If that fits your use, add --accept-licence. Otherwise fetch `portable`.")
    if source and not source.is_dir():
        raise EditwrightError(f"{source} is not a folder. Give --from the folder that holds the weights.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
        for weights in kit.weights:
            if not _is_sound(folder / weights.file, weights):
                checked = _in_folder(source, weights, Path(scratch)) if source else _downloaded(weights, Path(scratch))
                checked.replace(folder / weights.file)
    if kit.terms:
        write_atomically(folder / ACCEPTED, kit.terms + "\n")
    return folder


def check_weights(backend: str, folder: Path) -> None:
    for weights in KITS[backend].weights:
        if not _is_sound(folder / weights.file, weights):
            raise EditwrightError(
                f"{folder / weights.file} fails its checksum. Run `editwright models fetch {backend}` to replace it."
            )


def _is_sound(path: Path, weights: Weights) -> bool:
    return path.is_file() and digest_file(path) == weights.sha256


def _published_name(weights: Weights) -> str:
    return PurePosixPath(urlsplit(weights.url).path).name


def _in_folder(source: Path, weights: Weights, scratch: Path) -> Path:
    named = [path for name in {weights.file, _published_name(weights)} for path in source.rglob(name)]
    for path in sorted(named):
        unpacked = _unpacked(path, weights, scratch)
        if _is_sound(unpacked, weights):
            return unpacked
    problem = f"{named[0]} fails its checksum" if named else f"{source} has no {weights.file}"
    raise EditwrightError(f"{problem}. Get it from {weights.url}, put it there, and run this again.")


def _download(url: str, target: Path) -> None:
    import httpx

    notice(f"Downloading {url}")
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as reply, target.open("wb") as out:
            reply.raise_for_status()
            with progress("Bytes", int(reply.headers.get("content-length", 0))) as advance:
                for part in reply.iter_bytes(1 << 20):
                    advance(out.write(part))
    except httpx.HTTPError as error:
        raise EditwrightError(
            f"Cannot download {url} ({first_line(error)}). "
            "Try again, or get the file another way and add --from FOLDER."
        ) from error


def _downloaded(weights: Weights, scratch: Path) -> Path:
    archive = scratch / f"download-{_published_name(weights)}"
    if not archive.exists():  # One archive may hold several of the files.
        _download(weights.url, archive)
    unpacked = _unpacked(archive, weights, scratch)
    if not _is_sound(unpacked, weights):
        raise EditwrightError(
            f"{weights.file} from {weights.url} fails its checksum, so it was not installed. "
            "Try again; if it fails again, the file was changed there, and Editwright needs an update."
        )
    return unpacked


def _unpacked(path: Path, weights: Weights, scratch: Path) -> Path:
    """Unpack or copy the weights into `scratch`. A damaged archive gives a file that fails its checksum."""
    target = scratch / weights.file
    with path.open("rb") as stream, target.open("wb") as out:
        try:
            if path.suffix == ".zip":
                archive = zipfile.ZipFile(stream)
                names = [name for name in archive.namelist() if PurePosixPath(name).name == weights.file]
                shutil.copyfileobj(archive.open(names[0]), out)
            elif path.suffix == ".bz2":
                shutil.copyfileobj(bz2.BZ2File(stream), out)
            else:
                shutil.copyfileobj(stream, out)
        except (zipfile.BadZipFile, IndexError, EOFError, OSError) as error:
            if getattr(error, "errno", None):  # The disk is at fault, not the archive.
                raise
    return target
