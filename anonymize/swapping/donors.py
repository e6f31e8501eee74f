"""The generated faces from which synthetic identities are blended."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.images import UnreadableImage, decode
from ...core.progress import notice, progress
from ..backends.interface import Backend, Donor
from ..detection.faces import Face, Patch, Pixels, Vector
from ..detection.search import find_faces, look_again
from .store import donor_files

BLENDED = 3
_SMALLEST_FACE = 64


class Donors:
    """The donors that a project can use: those in its folder, or else invented ones."""

    def __init__(self, backend: Backend, folder: Path | None) -> None:
        self._backend = backend
        self._from_folder = _read(backend, folder) if folder else []
        self.digest = digest(list(donor_files(folder)))

    def near(self, traits: Vector, count: int, random: np.random.Generator) -> Sequence[Donor]:
        """A few that suit a face. Invented ones take the face's own tone, so any will do."""
        if not self._from_folder:
            return [self._backend.invent(random) for _ in range(count)]
        return sorted(self._from_folder, key=lambda donor: float(np.linalg.norm(donor.traits - traits)))[:count]


def _read(backend: Backend, folder: Path) -> list[Donor]:
    """Read a folder of donors. Photos of one person count once, or they would put that person's face in."""
    if not folder.is_dir():
        raise EditwrightError(f"The donor folder {folder} does not exist. Name a folder of generated faces, or none.")
    files = list(donor_files(folder).values())
    donors: list[Donor] = []
    embeddings: list[Vector] = []
    unused = []
    with progress("Reading donors", len(files)) as advance:
        for path in files:
            advance(1)
            try:
                image = np.asarray(decode(path, 1024).image)
            except UnreadableImage:
                continue
            face = _main_face(backend, image)
            patch = Patch.around(image, face, 384, 512) if face and face.size >= _SMALLEST_FACE else None
            canvas = backend.canvas(patch) if patch else None
            if not (patch and canvas):
                unused.append(f"{path.name} (no clear face of {_SMALLEST_FACE} px or more)")
                continue
            embedding = backend.embed(patch)
            if any(np.linalg.norm(embedding - other) < backend.match for other in embeddings):
                unused.append(f"{path.name} (too like another donor)")
            else:
                donors.append(canvas.as_donor())
            embeddings.append(embedding)
    if len(donors) < BLENDED:
        raise EditwrightError(
            f"{folder} gives {len(donors)} different usable face(s), and an identity is always a blend of {BLENDED} "
            "or more. Add generated portraits of different people, or name no donor folder."
        )
    if unused:
        more = " and others" if len(unused) > 3 else ""
        notice(f"Using {len(donors)} donors. Not used: {', '.join(unused[:3])}{more}.")
    return donors


def _main_face(backend: Backend, image: Pixels) -> Face | None:
    height, width = image.shape[:2]
    guess = Face.drawn((0.22 * width, 0.18 * height, 0.78 * width, 0.88 * height))
    face = look_again(backend, image, guess)
    if face and face.score > 0.8:
        return face
    return max(find_faces(backend, image), key=lambda face: face.size, default=None)
