"""Swapping the faces in any folder, with no project, and getting the weights for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue, ValidationError

from ...anonymize.review.figures import GateFigures
from ...core.errors import EditwrightError, describe
from ...core.models.face_weights import KITS, best_installed, folder_of, lacking
from ...core.settings import Anonymize
from .finishing import face_editor


@dataclass(frozen=True)
class TreatedFace:
    """One face, and what was done to it."""

    box: tuple[int, int, int, int]
    action: str
    reason: str  # why it was not swapped
    person: int
    distance: float  # from the original, by the recogniser
    finished: bool = False  # by an image editor
    unfinished_because: str = ""


@dataclass(frozen=True)
class TreatedImage:
    """One image of the folder. Its paths are relative to the source and to the target."""

    path: str
    output: str | None  # None if it was held back
    reason: str
    faces: list[TreatedFace]


@dataclass(frozen=True)
class TreatedFolder:
    """Every image of a folder, after face swapping."""

    backend: str
    images: list[TreatedImage]
    figures: GateFigures | None = None  # with an audit


@dataclass(frozen=True)
class BackendState:
    """Whether a face back end can run here."""

    backend: str
    ready: bool
    folder: Path | None
    lacking: str  # what to do before it can run


def swap_folder(
    source: Path,
    target: Path,
    *,
    backend: str | None = None,
    donors: Path | None = None,
    hold: bool = False,
    audit: Path | None = None,
    overwrite: bool = False,
    finish: str = "",
    finish_url: str = "",
    finish_api_key_env: str = "OPENAI_API_KEY",
    finish_options: Mapping[str, JsonValue] | None = None,
) -> TreatedFolder:
    """With `hold`, an image whose face cannot be swapped is left out. `finish` and the rest are as in [anonymize]."""
    from ...anonymize.backends.loading import load_backend

    try:
        finishing = Anonymize(
            finish=finish,
            finish_url=finish_url,
            finish_api_key_env=finish_api_key_env,
            finish_options=dict(finish_options or {}),
        )
    except ValidationError as error:
        raise EditwrightError(_with_flags(describe(error.errors()[0]))) from error
    loaded = load_backend(backend or best_installed() or "portable")

    # These need OpenCV, whose absence `load_backend` has explained by now.
    from ...anonymize.folder import check_destination, treat_folder
    from ...anonymize.swapping.treatment import Swapper

    check_destination(source, target, audit)
    swapper = Swapper(loaded, donors, "hold" if hold else "blur")
    with face_editor(finishing, Path()) as editor:
        files, figures = treat_folder(swapper, source, target, audit, overwrite=overwrite, editor=editor)
    images = []
    for image in files:
        faces = [
            TreatedFace(
                face.box, face.action, face.reason, face.person, face.distance, face.finished, face.unfinished_because
            )
            for face in image.outcome.faces
        ]
        images.append(TreatedImage(image.path, image.output, image.outcome.reason, faces))
    return TreatedFolder(loaded.name, images, figures)


def _with_flags(message: str) -> str:
    """Name the command's flags where a message names settings."""
    message = message.replace("`finish_options`", "--finish-option").replace("`finish_url`", "--finish-url")
    return re.sub(r'`finish(?: =( ".*?"))?`', r"--finish\1", message)


def fetch_weights(backend: str, source: Path | None = None, *, accepted: bool = False) -> BackendState:
    """Download them, or copy them from `source`. `accepted` says that the user accepts their terms."""
    from ...anonymize.backends.fetching import fetch

    folder = fetch(backend, source, accepted=accepted)
    return BackendState(backend, not lacking(backend), folder, lacking(backend))


def backend_states() -> list[BackendState]:
    return [BackendState(backend, not lacking(backend), folder_of(backend), lacking(backend)) for backend in KITS]
