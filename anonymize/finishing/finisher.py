"""Having an editor finish swapped faces, and keeping only what passes the gate again."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from ...core.boxes import overlap
from ...core.images import UnreadableImage, decode, encode
from ...core.models.messages import CallFailed, Moderated
from ...core.workspace.assets import Assets
from ..backends.interface import Backend
from ..detection.faces import Face, Pixels
from ..detection.photos import Detection, FaceIndex, Photo, embed_faces
from ..detection.search import look_again
from ..swapping.gate import Finding, Gate
from ..swapping.outcomes import NO_REPLY, FaceResult, Outcome
from .crops import Crop, Unfinished
from .editing import FaceEditor, Replies


@dataclass(frozen=True, eq=False)
class _Swapped:
    """A photo whose treatment has passed the gate."""

    photo: Photo  # with a detection for each of the outcome's faces
    outcome: Outcome
    pixels: Pixels  # of the output. The finishing pass cuts from nothing else.


@dataclass(frozen=True, eq=False)
class _Layer:
    """An editor's reply, ready to be laid over its face."""

    crop: Crop
    pixels: Pixels


class Finisher:
    """Finishes swapped faces with one editor. Where anything fails the plain swap stays, with the reason."""

    def __init__(self, backend: Backend, editor: FaceEditor, replies: Path) -> None:
        self.editor = editor
        self._backend = backend
        self._replies = Replies(editor, replies)

    def finish(
        self,
        photos: Sequence[Photo],
        outcomes: Sequence[Outcome],
        gate: Gate,
        assets: Assets,
        advance: Callable[[int], None] = lambda count: None,
    ) -> list[Outcome]:
        """`outcomes` are the photos' plain swaps, whose outputs are among `assets`."""
        finished = list(outcomes)
        for indices in _with_their_targets(photos):
            due = {
                index: self._swapped(photos[index], outcomes[index], assets)
                for index in indices
                if outcomes[index].output and outcomes[index].swapped
            }
            for index, outcome in self._finish_together(due, gate, assets).items():
                finished[index] = outcome
            advance(len(indices))
        return finished

    def _swapped(self, photo: Photo, outcome: Outcome, assets: Assets) -> _Swapped:
        assert outcome.output
        faces = [self._detection_of(face, photo) for face in outcome.faces]
        pixels = np.asarray(Image.open(io.BytesIO(assets.read(outcome.output))))
        return _Swapped(replace(photo, faces=faces), outcome, pixels)

    def _detection_of(self, face: FaceResult, photo: Photo) -> Detection:
        """The photo lacks any face that showed only to the gate."""
        for detection in photo.faces:
            if np.array_equal(detection.embedding, face.original) and overlap(detection.face.box, face.box) > 0:
                return detection
        original = photo.load()
        drawn = Face.drawn(face.box)
        (detection,) = embed_faces(self._backend, original, [look_again(self._backend, original, drawn) or drawn])
        return replace(detection, embedding=np.array(face.original, np.float32))

    def _finish_together(self, images: dict[int, _Swapped], gate: Gate, assets: Assets) -> dict[int, Outcome]:
        """A person is finished in all of these images or in none, so that a target differs only by its edit."""
        faces = {
            (index, number): face
            for index, image in images.items()
            for number, face in enumerate(image.outcome.faces)
            if face.action == "swapped"
        }
        reasons: dict[int, str] = {}  # by person
        layers: dict[FaceIndex, _Layer] = {}
        for (index, number), face in faces.items():
            try:
                if face.person not in reasons:
                    layers[index, number] = self._layer(images[index], number)
            except Unfinished as failure:
                reasons[face.person] = str(failure)
        while True:
            failed: dict[int, str] = {}
            gated: dict[int, tuple[bytes, list[Finding]]] = {}
            for index, image in images.items():
                own = {
                    number: layer
                    for (where, number), layer in layers.items()
                    if where == index and faces[where, number].person not in reasons
                }
                if own:
                    data = _composed(image, list(own.values()))
                    findings, new = gate.inspect(image.photo, data)
                    failed |= self._faults(image.outcome, list(own), findings, new)
                    gated[index] = data, findings
            if not failed:
                break
            reasons |= failed
        outcomes = {index: image.outcome for index, image in images.items()}
        for index, (data, findings) in gated.items():
            measured = map(_measured, outcomes[index].faces, findings)
            outcomes[index] = Outcome(output=assets.add(data), faces=tuple(measured))
        return {index: _explained(outcome, reasons) for index, outcome in outcomes.items()}

    def _layer(self, image: _Swapped, number: int) -> _Layer:
        faces = [detection.face for detection in image.photo.faces]
        face = faces.pop(number)
        crop = Crop.of(image.pixels, face, [*(other.box for other in faces), *image.photo.spared])
        try:
            reply = decode(self._replies.to(encode(Image.fromarray(crop.shown), lossless=True))).image
        except Moderated as refusal:
            raise Unfinished(f"the editor refused it: {refusal}") from refusal
        except CallFailed as failure:
            raise Unfinished(f"{NO_REPLY}: {failure}") from failure
        except UnreadableImage as error:
            raise Unfinished(f"the editor's picture cannot be read: {error.reason}") from error
        return _Layer(crop, crop.blended(self.editor.register(crop.shown, np.asarray(reply))))

    def _faults(
        self, plain: Outcome, finished: Sequence[int], findings: Sequence[Finding], new: Sequence[Face]
    ) -> dict[int, str]:
        """Why the gate turns down the finish of each person for whom it does."""
        faults = {}
        others_pass = not new
        for number, (face, finding) in enumerate(zip(plain.faces, findings, strict=True)):
            if number not in finished:
                is_hidden = not finding.matches or (face.blank and finding.within_blur) or not finding.detected
                others_pass &= is_hidden if face.action == "blurred" else finding.passed
            elif not finding.passed:
                faults[face.person] = "the finished face is too like the original"
            elif face.detected and not finding.detected:
                faults[face.person] = "the detector no longer finds the finished face"
            elif np.linalg.norm(finding.embeddings[0] - face.embeddings[0]) >= self._backend.match:
                faults[face.person] = "the editor made it another person"
        if faults or others_pass:
            return faults
        return {plain.faces[number].person: "another face in the image then failed the gate" for number in finished}


def _with_their_targets(photos: Sequence[Photo]) -> list[list[int]]:
    """The photos' indices, with a target's beside that of its source."""
    groups: dict[int, list[int]] = {}
    for index, photo in enumerate(photos):
        groups.setdefault(index if photo.edit_of is None else photo.edit_of, []).append(index)
    return list(groups.values())


def _composed(image: _Swapped, layers: Sequence[_Layer]) -> bytes:
    pixels = image.pixels.copy()
    for layer in layers:
        layer.crop.patch.paste(pixels, layer.pixels, layer.crop.alpha)
    return encode(Image.fromarray(pixels), lossless=image.photo.lossless)


def _measured(face: FaceResult, finding: Finding) -> FaceResult:
    embeddings = tuple(map(tuple, finding.embeddings.tolist()))
    return face.model_copy(
        update={"distance": round(finding.distance, 3), "detected": finding.detected, "embeddings": embeddings}
    )


def _explained(outcome: Outcome, reasons: dict[int, str]) -> Outcome:
    """Say of each swapped face that it is finished, or why it is not."""
    faces = []
    for face in outcome.faces:
        if face.action == "swapped":
            reason = reasons.get(face.person, "")
            faces.append(face.model_copy(update={"finished": not reason, "unfinished_because": reason}))
        else:
            faces.append(face)
    return Outcome(output=outcome.output, faces=tuple(faces))
