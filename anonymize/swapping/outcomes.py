"""What became of an image and of each face in it."""

from typing import Literal

from ...core.samples.records import Record

NO_REPLY = "the editor gave no reply"
STILL_MATCHED = "every identity that was tried still matched"


class FaceResult(Record):
    """What was done to one face, and what the gate measured afterwards."""

    box: tuple[int, int, int, int]
    action: Literal["swapped", "blurred"]
    reason: str  # why it was not swapped
    person: int  # the same number is the same person, with the same new identity
    distance: float  # from the original, by the gate's recogniser
    detected: bool  # in the output
    # These never leave the workspace.
    original: tuple[float, ...]
    embeddings: tuple[tuple[float, ...], ...]
    blank: bool = False  # blurred so far that no match could be of this face
    finished: bool = False  # by an image editor
    unfinished_because: str = ""  # why the plain swap stays, although there is an editor


class Outcome(Record):
    """What became of one image: its treated copy, or the reason why it is held back."""

    output: str | None  # an asset; None if the image is held back
    faces: tuple[FaceResult, ...] = ()
    reason: str = ""

    @property
    def swapped(self) -> list[FaceResult]:
        return [face for face in self.faces if face.action == "swapped"]


# One way to treat a sample: an outcome for each of its pictures.
Version = list[Outcome]


def outputs_of(version: Version) -> tuple[str, ...] | None:
    """The treated images, or None if any is held back."""
    outputs = tuple(outcome.output for outcome in version if outcome.output)
    return outputs if len(outputs) == len(version) else None
