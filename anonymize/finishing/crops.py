"""What an editor is shown of a swapped face, and how its reply is laid back over that face."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...core.boxes import Box
from ..detection.faces import Face, Patch, Pixels, blur, ramp

_SMALLEST_FACE = 48  # pixels
_GREY = 128
# These are in radii of the oval that fills the face's box.
_SHOWN = 1.12
_BLENDED = (0.98, 0.78)  # none of the reply, and all of it
_AROUND_OTHERS = 0.1  # of a box's sides
_MOST_COVERED = 0.25
# These are in face sizes.
_LIGHT = 0.1  # what is coarser stays as the swap has it
_FEATURES = 0.012  # what is finer is texture, which the editor is meant to change
_BLANK = 2.0  # the spread of grey levels
_UNCHANGED = 0.75  # grey levels, on average
_LINED_UP = 0.8  # correlation. A face that is 8% too large can reach 0.73.


class Unfinished(Exception):
    """Why a face stays as it was swapped."""


@dataclass(frozen=True, eq=False)
class Crop:
    """One swapped face, upright, on grey."""

    patch: Patch
    shown: Pixels  # all that the editor gets
    alpha: Pixels  # how much of each pixel a reply may change

    @classmethod
    def of(cls, swapped: Pixels, face: Face, others: Sequence[Box]) -> "Crop":
        """All around the face is hidden, since the detector may have missed someone there. So are the `others`."""
        if face.size < _SMALLEST_FACE:
            raise Unfinished("it is too small to gain from an editor")
        patch = Patch.around(swapped, face, 512, 1024)
        radius = _radius(patch)
        clear = ramp(_distance_from(others, patch), 0, 0.06 * patch.face.size)
        if clear[radius < 1].mean() < 1 - _MOST_COVERED:
            raise Unfinished("another face, or something marked as not a face, covers it")
        visible = (ramp(radius, _SHOWN, 1) * ramp(clear, 0, 0.3))[..., None]
        shown = (_GREY + visible * (patch.pixels.astype(np.float32) - _GREY)).round().astype(np.uint8)
        return cls(patch, shown, (ramp(radius, *_BLENDED) * ramp(clear, 0.3, 1)).astype(np.float32))

    def blended(self, reply: Pixels) -> Pixels:
        """A registered reply's detail under the swap's own light and colour, which undoes any drift of tone."""
        core = self.alpha > 0.5
        old = self.shown.astype(np.float32)
        new = reply.astype(np.float32)
        if new.mean(axis=2)[core].std() < _BLANK:
            raise Unfinished("the editor sent a blank picture")
        if np.corrcoef(self._features(old)[core], self._features(new)[core])[0, 1] < _LINED_UP:
            raise Unfinished("the editor's picture does not line up with the face")
        new += self._light(old - new)
        if abs(new - old)[core].mean() < _UNCHANGED:
            raise Unfinished("the editor changed nothing")
        return np.clip(new, 0, 255)

    def _light(self, pixels: Pixels) -> Pixels:
        """A wide blur that reads only the face."""
        sigma = _LIGHT * self.patch.face.size
        return blur(pixels * self.alpha[..., None], sigma) / np.maximum(blur(self.alpha, sigma), 1e-4)[..., None]

    def _features(self, pixels: Pixels) -> Pixels:
        return blur((pixels - self._light(pixels)).mean(axis=2), _FEATURES * self.patch.face.size)


def _radius(patch: Patch) -> Pixels:
    """For each pixel: 0 in the middle of the face, and 1 on the oval that fills its box."""
    left, top, right, bottom = patch.face.box
    y, x = np.indices(patch.pixels.shape[:2])
    across = abs(2 * x - left - right) / (right - left)
    down = abs(2 * y - top - bottom) / (bottom - top)
    return np.asarray((across**2.4 + down**2.4) ** (1 / 2.4))


def _distance_from(boxes: Sequence[Box], patch: Patch) -> Pixels:
    """How far each pixel of the patch is from the nearest of these boxes in the image."""
    free = np.ones(patch.pixels.shape[:2], np.uint8)
    for left, top, right, bottom in boxes:
        corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        corners = corners + 2 * _AROUND_OTHERS * (corners - corners.mean(axis=0))
        cv2.fillConvexPoly(free, (corners @ patch.matrix[:, :2].T + patch.matrix[:, 2]).round().astype(np.int32), 0)
    return np.minimum(cv2.distanceTransform(free, cv2.DIST_L2, 3), len(free))
