"""What the face pipeline needs from a back end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..detection.faces import Face, Patch, Pixels, Vector

# How many numbers in [-1, 1] describe a further change to a face's proportions.
FEATURES = 12


@dataclass(frozen=True, eq=False)
class Donor:
    """A generated face, from which synthetic identities are blended."""

    traits: Vector  # such as skin tone, scaled so that 1 is a clear difference
    look: Vector  # what is blended: its appearance, or an embedding
    flaw: float = 0  # how far it is covered or turned away, on the same scale


@dataclass(frozen=True, eq=False)
class Identity:
    """A synthetic person: a weighted blend of donors, and how far a face is taken towards and past it."""

    donors: Sequence[Donor]
    weights: Vector
    # Only `portable` heeds these.
    strength: float = 1
    features: Vector = field(default_factory=lambda: np.zeros(FEATURES))

    @property
    def look(self) -> Vector:
        return np.tensordot(self.weights, [donor.look for donor in self.donors], 1).astype(np.float32)


class Canvas(Protocol):
    """One face, ready to be swapped."""

    traits: Vector

    def wear(self, identity: Identity) -> tuple[Pixels, Pixels]:
        """The patch with the new face, and how much of each of its pixels to use."""
        ...

    def as_donor(self) -> Donor: ...


class Backend(Protocol):
    """A set of models that detects, recognises and swaps faces."""

    name: str
    match: float  # embeddings nearer than this may be one person
    same: float  # and nearer than this they are taken for one
    margin: float  # a swap must be at least this far from its original
    candidates: int  # blends that are tried for each person

    def detect(self, pixels: Pixels) -> list[Face]:
        """Upright faces, weak ones too, in an image whose sides are multiples of 32."""
        ...

    def is_face(self, patch: Patch) -> bool:
        """A second opinion on a weak detection."""
        ...

    def embed(self, patch: Patch) -> Vector:
        """The recogniser's vector, which is near those of the same person's other photos."""
        ...

    def canvas(self, patch: Patch) -> Canvas | None:
        """Prepare a face for swapping. None if it cannot be swapped well."""
        ...

    def invent(self, random: np.random.Generator) -> Donor:
        """Make a donor from random numbers."""
        ...
