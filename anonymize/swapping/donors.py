"""The generated faces from which synthetic identities are blended."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.progress import notice, progress
from ..backends.interface import Backend, Donor
from ..detection.faces import Vector
from .portraits import SMALLEST_FACE, Portrait, read_portrait
from .store import donor_files

BLENDED = 3
_KINDS = 8
_CLEARLY_OTHER = 1 / 15  # in kind, as a share of the distance at which faces match
_FEWEST = 8  # donors to choose from
_MOST = 12


class Donors:
    """The donors that a project can use: those in its folder, or else invented ones."""

    def __init__(self, backend: Backend, folder: Path | None) -> None:
        self._backend = backend
        files = donor_files(folder)
        self.digest = digest(list(files))
        self._portraits = _read(backend, folder, files) if folder else []
        self._kinds = _kinds(self._portraits)

    def difference_in_kind(self, first: Vector, second: Vector) -> float:
        """The part of the distance between two embeddings that is a matter of age, sex or descent."""
        return float(np.linalg.norm(self._kinds @ (first - second))) if self._portraits else 0

    def near(self, traits: Vector, embedding: Vector, width: int, random: np.random.Generator) -> Sequence[Donor]:
        """A few that suit a face, and more with each step of `width`. Invented ones are of no kind, so any will do."""
        if not self._portraits:
            return [self._backend.invent(random) for _ in range(_FEWEST)]

        def misfit(portrait: Portrait) -> float:
            kind = self.difference_in_kind(portrait.embedding, embedding) / (_CLEARLY_OTHER * self._backend.match)
            return kind**2 + float(((portrait.donor.traits - traits) ** 2).sum()) + portrait.donor.flaw**2

        count = int(np.clip(len(self._portraits) // 4, _FEWEST, _MOST))
        suited = sorted(self._portraits, key=misfit)[: round(1.5 * count * 3**width)]
        drawn = [suited[index] for index in random.permutation(len(suited))[: round(count * (1.25 + width))]]
        drawn.sort(key=lambda portrait: -self._difference_in_person(portrait.embedding, embedding, width))
        return [portrait.donor for portrait in drawn[:count]]

    def _difference_in_person(self, first: Vector, second: Vector, width: int) -> float:
        """At first, a difference in kind counts against a donor."""
        distance = float(np.linalg.norm(first - second))
        return distance - self.difference_in_kind(first, second) if width == 0 else distance


def _kinds(portraits: Sequence[Portrait]) -> Vector:
    """The directions in which the donors' embeddings differ most. Age, sex and descent come before all else."""
    if not portraits:
        return np.empty(0)
    embeddings = np.array([portrait.embedding for portrait in portraits])
    directions = np.linalg.svd(embeddings - embeddings.mean(axis=0), full_matrices=False)[2]
    return directions[: min(_KINDS, len(portraits) // 4)]


def _read(backend: Backend, folder: Path, files: dict[str, Path]) -> list[Portrait]:
    """Read a folder of donors. Photos of one person count once, or they would put that person's face in."""
    if not folder.is_dir():
        raise EditwrightError(f"The donor folder {folder} does not exist. Name a folder of generated faces, or none.")
    portraits: list[Portrait] = []
    embeddings: list[Vector] = []
    unused = []
    different = 0
    with progress("Reading donors", len(files)) as advance:
        for key, path in files.items():
            advance(1)
            portrait = read_portrait(backend, path, key)
            if not portrait:
                if path.suffix.lower() in Image.registered_extensions():
                    unused.append(f"{path.name} (no clear face of {SMALLEST_FACE} px or more)")
                continue
            nearest = min((np.linalg.norm(portrait.embedding - other) for other in embeddings), default=np.inf)
            if nearest >= backend.match:
                different += 1
            if nearest < backend.same:
                unused.append(f"{path.name} (too like another donor)")
            else:
                portraits.append(portrait)
            embeddings.append(portrait.embedding)
    if different < BLENDED:
        raise EditwrightError(
            f"{folder} gives {different} different usable face(s), and an identity is always a blend of {BLENDED} "
            "or more. Add generated portraits of different people, or name no donor folder."
        )
    if unused:
        more = " and others" if len(unused) > 3 else ""
        notice(f"Using {len(portraits)} donors. Not used: {', '.join(unused[:3])}{more}.")
    return portraits
