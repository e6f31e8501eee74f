"""A face in an image, and the upright patch in which it is worked on."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.boxes import Box

Pixels = NDArray[Any]  # height × width × RGB, 0 to 255
Vector = NDArray[Any]

# A patch is this many face sizes wide.
_CONTEXT = 2.0
# Where the eyes, the nose and the corners of the mouth lie in an upright face's box.
_USUAL_POINTS = np.array([[0.3, 0.4], [0.7, 0.4], [0.5, 0.58], [0.34, 0.75], [0.66, 0.75]])


@dataclass(frozen=True, eq=False)
class Face:
    """Where a face is in an image, and how sure the detector is of it."""

    box: Box
    points: Vector  # 5 × 2: the eyes, the nose, the corners of the mouth
    score: float

    @classmethod
    def drawn(cls, box: Box) -> "Face":
        """An upright face that fills a box. Its score is 0, since no detector found it."""
        return cls(box, box[:2] + _USUAL_POINTS * (box[2] - box[0], box[3] - box[1]), 0)

    @property
    def centre(self) -> Vector:
        return np.reshape(self.box, (2, 2)).mean(axis=0)

    @property
    def size(self) -> float:
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1])

    @property
    def roll(self) -> float:
        """The tilt in radians, from the line between eyes and mouth, which stays long in a profile."""
        x, y = self.points[3:].mean(axis=0) - self.points[:2].mean(axis=0)
        return float(np.arctan2(-x, y))

    def moved(self, matrix: Vector) -> "Face":
        """The face under a similarity transform. The box keeps its sides, rather than growing as it turns."""
        linear = matrix[:, :2]
        half = np.diff(np.reshape(self.box, (2, 2)), axis=0)[0] / 2
        half = np.sqrt(linear**2 @ half**2)
        centre = linear @ self.centre + matrix[:, 2]
        box = tuple(map(float, (*(centre - half), *(centre + half))))
        return replace(self, box=box, points=self.points @ linear.T + matrix[:, 2])


def similarity(centre: Vector, span: float, roll: float, side: int) -> Vector:
    """The transform that turns `span` pixels around `centre` into an upright square of `side` pixels."""
    cos = side / span * np.cos(roll)
    sin = side / span * np.sin(roll)
    linear = np.array([[cos, sin], [-sin, cos]])
    return np.column_stack([linear, (side - 1) / 2 - linear @ centre])


def resample(pixels: Pixels, matrix: Vector, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE) -> Pixels:
    """An affine warp that does not alias when it shrinks, and reads only the part that it needs."""
    scale = float(np.hypot(*matrix[0, :2]))
    corners = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]]) @ cv2.invertAffineTransform(matrix).T
    limit = np.array(pixels.shape[1::-1])
    start = np.clip(corners.min(axis=0) - 4 / min(scale, 1), 0, limit - 1).astype(int)
    end = np.clip(corners.max(axis=0) + 4 / min(scale, 1), start + 1, limit).astype(int)
    part = pixels[start[1] : end[1], start[0] : end[0]]
    step = np.ones(2)
    if scale < 0.8:
        reduced = np.maximum(np.round((end - start) * scale * 1.2), 1).astype(int)
        part = cv2.resize(part, tuple(reduced), interpolation=cv2.INTER_AREA)
        step = (end - start) / reduced
    shift = matrix[:, :2] @ (start + (step - 1) / 2) + matrix[:, 2]
    return cv2.warpAffine(
        part, np.column_stack([matrix[:, :2] * step, shift]), size, flags=cv2.INTER_CUBIC, borderMode=border
    )


@dataclass(frozen=True, eq=False)
class Patch:
    """A square cut from an image around one face, turned so that the face is upright."""

    pixels: Pixels
    face: Face  # in the patch
    matrix: Vector  # from the image to the patch

    @classmethod
    def around(cls, image: Pixels, face: Face, smallest: int, largest: int) -> "Patch":
        """Cut a patch, a little finer than the image where the limits on its side allow, so that no detail is lost."""
        span = _CONTEXT * face.size
        side = int(np.clip(1.25 * span, smallest, largest))
        matrix = similarity(face.centre, span, face.roll, side)
        return cls(resample(image, matrix, (side, side)), face.moved(matrix), matrix)

    def paste(self, image: Pixels, pixels: Pixels, alpha: Pixels) -> None:
        """Lay new pixels for this patch over `image`, which stays as it is wherever `alpha` is 0."""
        back = cv2.invertAffineTransform(self.matrix)
        side = len(alpha)
        corners = np.array([[0, 0, 1], [side, 0, 1], [0, side, 1], [side, side, 1]]) @ back.T
        start, end = np.clip([corners.min(axis=0), corners.max(axis=0) + 1], 0, image.shape[1::-1]).astype(int)
        if (end <= start).any():
            return
        back[:, 2] -= start
        size = int(end[0] - start[0]), int(end[1] - start[1])
        weight = np.clip(resample(alpha.astype(np.float32), back, size, cv2.BORDER_CONSTANT), 0, 1)[..., None]
        part = image[start[1] : end[1], start[0] : end[0]]
        part[:] = np.clip(part + weight * (resample(pixels.astype(np.float32), back, size) - part), 0, 255).round()


def blur(pixels: Pixels, sigma: float) -> Pixels:
    """A Gaussian blur whose cost does not grow with `sigma`."""
    if sigma < 6:
        return cv2.GaussianBlur(pixels, (0, 0), max(sigma, 0.1))
    height, width = pixels.shape[:2]
    small = cv2.resize(
        pixels, (max(1, round(3 * width / sigma)), max(1, round(3 * height / sigma))), interpolation=cv2.INTER_AREA
    )
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), 3), (width, height), interpolation=cv2.INTER_LINEAR)


def ramp(values: Any, low: float, high: float) -> Any:
    """0 at `low`, 1 at `high`, and smooth between."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)
