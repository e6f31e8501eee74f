"""Scoring an output against a pinned target, with no judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image, ImageOps

from ...core.samples.records import Reading
from .faults import COLOUR_TOLERANCE, View, faults, grown, working_size
from .reading import shows
from .registration import STILL, Floats, Frame, Mask, Pixels, drift_of, fit_frame, laid_over, resized, tone_offset

_ASKED = 2.0  # in CIE76; where source and target differ by more is the edit
_LEAST_TOLERANCE = 6.0
_MOST_STRETCH = 1.15  # by which an output's shape may differ from the target's
_MISSING = (0, 90, 255)
_DAMAGED = (230, 30, 30)


@dataclass(frozen=True)
class ExactScore:
    """How an output compares with its target.

    Attributes:
        score: From 0 to 1: `made`, over 1 + the damaged area / the edit's area.
        passed: Whether nothing is missing and nothing is damaged.
        made: The share of the edit that is right.
        kept: The share of the rest that is right.
        drift: What was forgiven: the share of a side by which the corners moved, plus the change of tone over 100.
        missing: Where the edit is not as in the target. Like `damaged`, it has at most about 512 x 512 pixels.
        damaged: Where something else has changed.
    """

    score: float
    passed: bool
    made: float
    kept: float
    drift: float
    missing: Mask = field(repr=False, compare=False)
    damaged: Mask = field(repr=False, compare=False)
    _target: Pixels = field(repr=False, compare=False)

    def map(self) -> Image.Image:
        """The target in pale grey, with what is missing in blue and what is damaged in red."""
        grey = cv2.cvtColor(resized(self._target, self.missing.shape[::-1]), cv2.COLOR_RGB2GRAY)
        pixels = np.repeat(175 + grey[..., None] // 16 * 5, 3, axis=2)
        pixels[grown(self.missing, 1)] = _MISSING
        pixels[grown(self.damaged, 1)] = _DAMAGED
        return Image.fromarray(pixels)


class PinnedEdit:
    """A source and its target, ready to score any number of outputs."""

    def __init__(
        self,
        source: Image.Image,
        target: Image.Image,
        tolerance: float = COLOUR_TOLERANCE,
        readings: Sequence[Reading] = (),
    ) -> None:
        self._size = working_size(target.size[::-1])
        self._source_pixels = resized(np.asarray(source), self._size)
        self._pixels = resized(np.asarray(target), self._size)
        self._half = resized(self._pixels, (self._size[0] // 2, self._size[1] // 2))
        self._source = View(self._source_pixels)
        self._target = View(self._pixels)
        asked = self._source.distance(self._target)
        self._edit = grown(asked > _ASKED, 1)
        self._readings = readings
        self._tolerance = np.where(self._edit, _tolerance_for(asked), np.float32(tolerance))
        standing_out = self._target.distance_from_the_paper()
        if standing_out is not None:  # A pale object must not be able to vanish.
            is_object = standing_out > _LEAST_TOLERANCE
            np.minimum(self._tolerance, _tolerance_for(standing_out), out=self._tolerance, where=is_object)
        strongest = asked > asked.max() / 2 if self._edit.any() else self._edit
        in_readings = np.zeros_like(self._edit)
        for reading in readings:
            in_readings[_window(reading, asked.shape)] = True
        self._edit |= in_readings
        self._core = strongest & ~in_readings
        self._needed = faults(self._target, self._source, np.ones_like(self._edit), self._tolerance)
        if not self._needed.any():
            self._needed = strongest

    def score(self, output: Image.Image) -> ExactScore:
        half = self._edit.shape[::-1]
        pixels = np.asarray(self._in_shape(output))
        if pixels.shape[1] > 1.5 * self._size[0]:  # Any other is resampled only once, which keeps strokes sharper.
            pixels = resized(pixels, self._size)
        frame = fit_frame(self._half, resized(pixels, half), self._edit)
        if frame is not STILL and self._would_make_the_edit(frame):
            frame = STILL
        pixels, covered = laid_over(pixels, frame, self._pixels.shape)
        covered = covered[::2, ::2]
        if frame is not STILL:  # Editors smear their outermost pixels.
            covered = ~grown(~np.pad(covered, 1), 3)[1:-1, 1:-1]
        tone = tone_offset(self._half, resized(pixels, half), covered & ~self._edit)
        view = View(pixels, tone)
        wrong = faults(self._target, view, covered, self._tolerance)
        compared = covered.copy()
        misread = np.zeros_like(wrong)
        for reading in self._readings:
            window = _window(reading, wrong.shape)
            if wrong[window].any() and self._is_written(reading, pixels, view):
                compared[window] = False
            elif wrong[window].any():
                misread[window] = self._needed[window]
        if not np.array_equal(compared, covered):
            wrong = faults(self._target, view, compared, self._tolerance)
        wrong |= misread
        if not (wrong & self._needed).any() and self._is_nearer_the_source(view):
            wrong |= self._needed  # The edit is too faint for the tolerances.
        if np.count_nonzero(self._needed & covered) < np.count_nonzero(self._needed) / 2:
            wrong |= self._needed & ~covered  # The edit was cropped away.
        return self._scored(wrong, drift_of(frame, tone))

    def _scored(self, wrong: Mask, drift: float) -> ExactScore:
        missing, damaged = wrong & self._edit, wrong & ~self._edit
        # Faults are grown by what the tolerance took from them, so that a wrong stroke costs more than a few pixels.
        needed = grown(self._needed, 2)
        area = np.count_nonzero(needed)
        lacking = grown(wrong, 2)
        made = 1 - lacking[self._needed].mean() if area else 1.0
        harm = np.count_nonzero(lacking & ~needed)
        score = made / (1 + harm / (area or 0.01 * wrong.size))
        kept = 1 - harm / max(wrong.size - area, 1)
        return ExactScore(
            float(score), not wrong.any(), float(made), float(kept), drift, missing, damaged, self._pixels
        )

    def _in_shape(self, output: Image.Image) -> Image.Image:
        """An output of clearly another shape is cropped, since a circle that became an ellipse is wrong."""
        stretch = output.width / output.height * self._size[1] / self._size[0]
        return output if 1 / _MOST_STRETCH <= stretch <= _MOST_STRETCH else ImageOps.fit(output, self._size)

    def _would_make_the_edit(self, frame: Frame) -> bool:
        """An edit may move all that there is a little. Registering must then not turn a source into its target."""
        if not self._edit.any():
            return False
        if np.count_nonzero((self._target.contrast() > COLOUR_TOLERANCE) & ~grown(self._edit, 4)) > 50:
            return False
        to_source = fit_frame(self._pixels, self._source_pixels)
        rows, columns = np.nonzero(self._edit)
        places = np.array([columns / self._edit.shape[1], rows / self._edit.shape[0], np.ones(len(rows))])
        undone, moved = (np.linalg.norm((frame - other) @ places, axis=0).mean() for other in (to_source, STILL))
        return bool(undone < moved)

    def _is_written(self, reading: Reading, pixels: Pixels, view: View) -> bool:
        """Whether the right text stands on the right background."""
        background = np.median(view.distance(self._target)[_window(reading, self._edit.shape)])
        return bool(background <= COLOUR_TOLERANCE) and shows(pixels[_window(reading, pixels.shape)], reading.text)

    def _is_nearer_the_source(self, view: View) -> bool:
        if not self._core.any():
            return False
        to_source, to_target = (view.distance(one)[self._core].mean() for one in (self._source, self._target))
        return bool(to_source <= to_target)


def _window(reading: Reading, shape: tuple[int, ...]) -> tuple[slice, slice]:
    left, top, right, bottom = (np.clip(reading.box, 0, 1) * np.tile(shape[1::-1], 2)).round().astype(int)
    return slice(top, bottom), slice(left, right)


def _tolerance_for(difference: Floats) -> Floats:
    """What is faint must be right to within about half of itself. At its rim, the strength of its middle counts."""
    strength = cv2.dilate(difference, np.ones((7, 7), np.uint8))
    return np.clip(strength / 2, _LEAST_TOLERANCE, COLOUR_TOLERANCE).astype(np.float32)
