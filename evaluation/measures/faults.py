"""Where two registered pictures differ in a way that a person would see, and that no editor's resampling explains.

A pixel is wrong if its colour lies beyond a tolerance of all that the other picture has nearby, tested both ways. That
is done at half the size, where an edge may be a few pixels off. Text and thin lines are then tested at full size.
"""

import cv2
import numpy as np
from cv2.typing import MatLike

from .registration import Floats, Mask, Pixels, resized
from .strokes import greys, wrong_strokes

COLOUR_TOLERANCE = 16.0  # in CIE76

_AREA = 1_100_000  # pixels, to which larger pictures are reduced
_SMALLEST_AREA = 250_000  # to which smaller ones are enlarged
_EDGE_PLAY = 1 / 280  # of the longer side
# Of the contrast nearby, in L*, a* and b*. Resampling fades thin things, and JPEG fades their colour most.
_SLACK = (0.3, 0.6, 0.6)
_SMALLEST_PATCH = 4  # pixels at half the size
_SMALLEST_STROKE = 4  # pixels
_LAB_SQUARES = np.array([[(100 / 255) ** 2, 1, 1]], np.float32)  # of OpenCV's 8 bits


def working_size(shape: tuple[int, ...]) -> tuple[int, int]:
    """The width and height at which a picture of this shape is compared. Both are even."""
    area = shape[0] * shape[1]
    factor = (np.clip(area, _SMALLEST_AREA, _AREA) / area) ** 0.5
    return 2 * max(1, round(shape[1] * factor / 2)), 2 * max(1, round(shape[0] * factor / 2))


class View:
    """A picture of the working size, ready to be compared. `tone` is an offset in L*a*b* to take out."""

    def __init__(self, pixels: Pixels, tone: Floats | None = None) -> None:
        height, width = pixels.shape[:2]
        lightness, a, b = (0, 0, 0) if tone is None else tone.tolist()
        self.greys = np.asarray(cv2.subtract(greys(pixels), np.array([[2.55 * lightness]])), np.uint8)
        half = cv2.GaussianBlur(resized(pixels, (width // 2, height // 2)), (3, 3), 0.7)
        self._colours = cv2.subtract(cv2.cvtColor(half, cv2.COLOR_RGB2Lab), np.array([[2.55 * lightness, a, b]]))
        reach = 2 * max(1, round(_EDGE_PLAY * max(height, width) / 2)) + 1
        nearby = np.ones((reach, reach), np.uint8)
        low, high = cv2.erode(self._colours, nearby), cv2.dilate(self._colours, nearby)
        slack = cv2.transform(cv2.subtract(high, low), np.diag(_SLACK))
        self._low, self._high = cv2.subtract(low, slack), cv2.add(high, slack)

    def distance(self, other: "View") -> Floats:
        """In CIE76, at half the size."""
        return _length(cv2.absdiff(self._colours, other._colours))

    def distance_allowing_for_edges(self, other: "View") -> Floats:
        return _length(cv2.max(self._beyond(other), other._beyond(self)))

    def distance_from_the_paper(self) -> Floats | None:
        """None if no flat colour fills much of the picture."""
        paper = np.median(self._colours[::8, ::8], axis=(0, 1))
        distance = _length(cv2.absdiff(self._colours, paper[None]))
        return distance if (distance[::8, ::8] < 1).mean() > 0.2 else None

    def contrast(self) -> Floats:
        return _length(cv2.subtract(self._high, self._low))

    def _beyond(self, other: "View") -> MatLike:
        return cv2.max(cv2.subtract(self._colours, other._high), cv2.subtract(other._low, self._colours))


def faults(reference: View, output: View, covered: Mask, tolerance: Floats | float = COLOUR_TOLERANCE) -> Mask:
    """Where the two differ, at half the working size. `covered` and `tolerance` are at that size too."""
    wrong = _without_specks((reference.distance_allowing_for_edges(output) > tolerance) & covered, _SMALLEST_PATCH)
    strokes = wrong_strokes(reference.greys, output.greys, _doubled(covered & ~grown(wrong, 2)))
    return wrong | _halved(_without_specks(strokes, _SMALLEST_STROKE))


def grown(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1, 2 * pixels + 1), np.uint8)).astype(bool)


def _without_specks(mask: Mask, smallest: int) -> Mask:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return mask
    part = mask[top : top + height, left : left + width]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(part.view(np.uint8))
    is_kept = stats[:, cv2.CC_STAT_AREA] >= smallest
    if not is_kept[1:].all():
        part &= is_kept[labels.astype(np.intp)]
    return mask


def _length(differences: MatLike) -> Floats:
    """In CIE76."""
    squares = cv2.multiply(differences, differences, dtype=cv2.CV_32F)
    return np.sqrt(np.asarray(cv2.transform(squares, _LAB_SQUARES), np.float32))


def _doubled(mask: Mask) -> Mask:
    return cv2.resize(mask.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST).astype(bool)


def _halved(mask: Mask) -> Mask:
    return mask[::2, ::2] | mask[1::2, ::2] | mask[::2, 1::2] | mask[1::2, 1::2]
