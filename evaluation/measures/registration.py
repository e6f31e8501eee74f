"""Taking out what editors do to a whole frame unasked: a slight move or rescaling, and a slight change of tone.

Whatever compares an output's pixels with another picture's does this first. Both corrections are bounded, so a new
viewpoint or a clear colour cast stays.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # RGB, unless said otherwise
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
# A 2 x 3 affine map from a point of the reference to that point in the output, both as shares of the sides.
Frame = NDArray[np.float64]

STILL: Frame = np.eye(2, 3)
MOST_MOVED = 0.06  # of a side, by any corner
MOST_TONE = 6.0  # in CIE76

_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
_SIDE = 512  # at which points are tracked
_POINTS = 160
_WINDOW = 15
_NEAR = 0.6  # pixels within which a point agrees with a frame
_AT_REST = 0.25  # pixels
_TRIALS = 160
_FEWEST_POINTS = 4
_EDIT_WEIGHT = 0.05  # of a point in the edit, which should only settle what the others leave open
_LAB_STEPS = np.array([100 / 255, 1, 1], np.float32)  # of OpenCV's 8 bits


@dataclass(frozen=True)
class Registered:
    """An output laid over its reference."""

    pixels: Pixels  # with the frame put right, and the tone as it was
    covered: Mask  # where the output has anything to show
    frame: Frame
    tone: Floats  # the offset in L*a*b* that is forgiven

    @property
    def drift(self) -> float:
        return drift_of(self.frame, self.tone)

    def retoned(self) -> Pixels:
        """The pixels with the tone put right too."""
        if not self.tone.any():
            return self.pixels
        colours = cv2.cvtColor(self.pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) - self.tone
        return np.asarray(255 * cv2.cvtColor(colours, cv2.COLOR_Lab2RGB) + 0.5, np.uint8)


def register(reference: Pixels, output: Pixels, edit: Mask | None = None, *, sharp: bool = False) -> Registered:
    """All three have one size. `edit` is where the output is meant to differ. `sharp` resamples slowly and well."""
    frame = fit_frame(reference, output, edit)
    pixels, covered = laid_over(output, frame, reference.shape, sharp=sharp)
    return Registered(
        pixels, covered, frame, tone_offset(reference, pixels, covered if edit is None else covered & ~edit)
    )


def drift_of(frame: Frame, tone: Floats) -> float:
    """How far the corners moved on average, as a share of the sides, plus the change of tone over 100."""
    return float(_corner_moves(frame).mean() + np.linalg.norm(tone) / 100)


def lab(pixels: Pixels) -> Floats:
    eight_bits = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)
    return np.asarray(
        cv2.transform(eight_bits.astype(np.float32), np.c_[np.diag(_LAB_STEPS), [0, -128, -128]]), np.float32
    )


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """`size` is the width and the height."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:  # Halving is quick, and does not alias.
        half = pixels.shape[1] // 2, pixels.shape[0] // 2
        pixels = np.asarray(cv2.resize(pixels, half, interpolation=cv2.INTER_AREA), np.uint8)
    return pixels if pixels.shape[1::-1] == size else np.asarray(cv2.resize(pixels, size), np.uint8)


def fitting(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """The width and height of a picture of this shape, if neither may exceed `side`."""
    factor = min(1, side / max(shape[:2]))
    return max(1, round(shape[1] * factor)), max(1, round(shape[0] * factor))


def laid_over(output: Pixels, frame: Frame, shape: tuple[int, ...], *, sharp: bool = False) -> tuple[Pixels, Mask]:
    """The output in the reference's frame and shape, and where that lies within the output."""
    height, width = shape[:2]
    if frame is STILL and output.shape[:2] == (height, width):
        return output, np.ones((height, width), bool)
    matrix = np.diag(output.shape[1::-1]) @ frame / [width, height, 1]
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from the middle of the first pixel.
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LANCZOS4 if sharp else cv2.INTER_LINEAR)
    pixels = cv2.warpAffine(output, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    corners = np.linalg.solve(frame[:, :2], _CORNERS[:2] - frame[:, 2:]).T[[0, 1, 3, 2]] * [width, height] - 0.5
    covered = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), corners.round().astype(np.int32), 1)
    return np.asarray(pixels, np.uint8), covered.astype(bool)


def tone_offset(reference: Pixels, output: Pixels, kept: Mask) -> Floats:
    """The median difference in L*a*b* where nothing should change, up to what is forgiven."""
    step = max(1, max(kept.shape) // 64)
    sampled = kept[::step, ::step]
    if sampled.mean() < 0.02:
        return np.zeros(3, np.float32)
    offset = np.median((lab(output[::step, ::step]) - lab(reference[::step, ::step]))[sampled], axis=0)
    return (offset * MOST_TONE / max(np.linalg.norm(offset), MOST_TONE)).astype(np.float32)


def fit_frame(reference: Pixels, output: Pixels, edit: Mask | None = None) -> Frame:
    """Track points from one to the other, and fit a frame to them. It is `STILL` unless a slight move is clear."""
    size = fitting(reference.shape, _SIDE)
    if min(size) < 2 * _WINDOW:
        return STILL
    tracks = _tracks(_edges(resized(reference, size)), _edges(resized(output, size)))
    if len(tracks.points) < _FEWEST_POINTS:
        return STILL
    # A point on a straight line often follows the line's jags, so corners count for more.
    weights = np.minimum(np.linalg.eigvalsh(tracks.trust)[:, 0] / 0.3, 1) ** 2 + 1e-3
    if edit is not None:
        columns, rows = (tracks.points * edit.shape[::-1]).astype(int).T
        weights[edit[rows, columns]] *= _EDIT_WEIGHT
    move = tracks.best_move(weights / weights.max())
    agree = tracks.misses(move) < _NEAR
    at_rest = tracks.misses(np.zeros((2, 3))) < _AT_REST
    # If some of the picture stayed exactly where it was, then things moved and the frame did not.
    unmoved = np.linalg.norm(tracks.moved, axis=1) < _AT_REST
    stayed = np.count_nonzero(unmoved & ~agree) >= max(_FEWEST_POINTS, 0.08 * agree.sum())
    is_supported = agree.sum() >= _FEWEST_POINTS and weights[agree].sum() >= 0.2 * weights.sum()
    if stayed or not is_supported or weights[at_rest].sum() >= 0.8 * weights[agree].sum():
        return STILL
    frame = STILL + move / np.array(size)[:, None] @ [[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]
    return frame if _corner_moves(frame).max() <= MOST_MOVED else STILL


@dataclass(frozen=True)
class _Tracks:
    """Points of the reference, and how far each has moved.

    A move is a 2 x 3 matrix that gives a point's displacement in pixels from its place relative to the middle.
    """

    points: NDArray[np.float64]  # as shares of the sides
    moved: NDArray[np.float64]  # in pixels
    trust: NDArray[np.float64]  # 2 x 2 for each. On an edge, only the displacement across it is known.

    @property
    def _places(self) -> NDArray[np.float64]:
        return np.c_[self.points - 0.5, np.ones(len(self.points))]

    def misses(self, moves: NDArray[np.float64]) -> NDArray[np.float64]:
        """By how many pixels one move, or each of several, misses each point."""
        x, y = np.moveaxis(moves @ self._places.T - self.moved.T, -2, 0)
        trust = self.trust
        return np.sqrt(np.maximum(trust[:, 0, 0] * x * x + 2 * trust[:, 0, 1] * x * y + trust[:, 1, 1] * y * y, 0))

    def best_move(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """By RANSAC, and then by least squares on the points that agree."""
        count = len(weights)
        places = self._places
        normal = np.einsum("nij,na,nb->niajb", self.trust, places, places).reshape(count, 36)
        wanted = np.einsum("nij,nj,na->nia", self.trust, self.moved, places).reshape(count, 6)

        def fits(shares: NDArray[np.float64]) -> NDArray[np.float64]:
            # What the points leave open stays as it was. Turning and shearing are rarer than scaling.
            prior = np.diag([1e-4, 2e-3, 1e-5, 2e-3, 1e-4, 1e-5])
            moves = np.linalg.solve((shares @ normal).reshape(-1, 6, 6) + prior, (shares @ wanted)[..., None])
            return moves.reshape(-1, 2, 3)

        trials = np.random.default_rng(0).multinomial(4, weights / weights.sum(), _TRIALS)
        moves = np.concatenate([np.zeros((1, 2, 3)), fits(trials.astype(float))])
        move = moves[(np.minimum(self.misses(moves), 2 * _NEAR) @ weights).argmin()]
        for reach in (4 * _NEAR, 2 * _NEAR, 2 * _NEAR, _NEAR):
            (move,) = fits(weights * np.maximum(1 - (self.misses(move) / reach) ** 2, 0) ** 2)
        return move


def _edges(pixels: Pixels) -> Pixels:
    """One channel with how strongly any colour changes. It looks alike after a change of tone or of colour."""
    red, green, blue = cv2.split(cv2.morphologyEx(cv2.blur(pixels, (3, 3)), cv2.MORPH_GRADIENT, np.ones((3, 3))))
    return np.asarray(cv2.max(cv2.max(red, green), blue), np.uint8)


def _tracks(before: Pixels, after: Pixels) -> _Tracks:
    height, width = before.shape
    # Any point near a corner will do, so corners are looked for at half the size.
    half = resized(before, (width // 2, height // 2))
    corners = cv2.goodFeaturesToTrack(half, _POINTS, 0.002, max(width, height) / 64, blockSize=5)
    if corners is not None and len(corners) < _POINTS / 8:  # A few small objects must each give several.
        corners = cv2.goodFeaturesToTrack(half, _POINTS, 0.002, 1, blockSize=2)
    if corners is None:
        return _Tracks(np.zeros((0, 2)), np.zeros((0, 2)), np.zeros((0, 2, 2)))
    reach = _WINDOW // 2 + 1
    starts = np.clip(2 * corners.reshape(-1, 2), reach, [width - reach - 1, height - reach - 1]).astype(np.float32)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, starts, starts.copy(), winSize=(_WINDOW, _WINDOW), maxLevel=3, minEigThreshold=1e-6
    )
    starts, ends = starts[found.ravel() > 0], ends[found.ravel() > 0]
    offsets = np.arange(-reach, reach + 1)
    columns, rows = starts.astype(int).T
    windows = before[rows[:, None, None] + offsets[:, None], columns[:, None, None] + offsets].astype(np.float32)
    slopes = np.stack([np.gradient(windows, axis=axis) for axis in (2, 1)], axis=1).reshape(
        len(starts), 2, len(offsets) ** 2
    )
    structure = slopes @ slopes.transpose(0, 2, 1)
    trust = structure / (np.linalg.eigvalsh(structure)[:, 1, None, None] + 1e-6)
    return _Tracks((starts + 0.5) / np.array([width, height]), (ends - starts).astype(float), trust.astype(float))


def _corner_moves(frame: Frame) -> NDArray[np.float64]:
    return np.linalg.norm((frame - STILL) @ _CORNERS, axis=0)
