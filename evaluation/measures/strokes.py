"""Where text and thin lines differ between two registered pictures. It tells a 6 from an 8."""

import cv2
import numpy as np

from .registration import Floats, Mask, Pixels

_DOUBT = 12  # grey levels by which a pixel lies outside all that the other picture has within one pixel
_LEAST, _MOST = 20, 36  # grey levels that may be left unexplained, by the contrast
_STROKE_WIDTH = 7  # pixels; what is wider is a shape
_TILE = 16  # pixels
_MARGIN = 8  # around a tile, which is fitted with it
_PLAY = 3  # pixels by which a redrawn word or line may move as a whole
_RAMP = np.linspace(-1, 1, _TILE + 2 * _MARGIN, dtype=np.float32)
_MOST_WRONG_TILES = 200  # after which the other doubts are taken as they are


def greys(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (5, 5), 0.8), np.uint8)


def wrong_strokes(reference: Pixels, output: Pixels, within: Mask) -> Mask:
    """The pixels of strokes that no slight move, bend, blur or sharpening explains. Both pictures are `greys`."""
    doubtful = (cv2.max(_beyond(reference, output), _beyond(output, reference)) > _DOUBT) & within
    if doubtful.any():
        doubtful &= _near_strokes(reference) | _near_strokes(output)
    if not doubtful.any():
        return doubtful
    pad = _MARGIN + _PLAY
    padded = [
        cv2.copyMakeBorder(one, pad, pad + _TILE, pad, pad + _TILE, cv2.BORDER_REPLICATE) for one in (reference, output)
    ]
    doubtful = cv2.dilate(doubtful.view(np.uint8), np.ones((3, 3), np.uint8)).astype(bool)
    columns, rows = cv2.findNonZero(doubtful.view(np.uint8)).reshape(-1, 2).T // _TILE
    width = reference.shape[1]
    wrong_tiles = 0
    for number in np.unique(rows * width + columns).tolist():
        top, left = number // width * _TILE, number % width * _TILE
        tile = doubtful[top : top + _TILE, left : left + _TILE]
        before, after = (
            one[top : top + _TILE + 2 * pad, left : left + _TILE + 2 * pad].astype(np.float32) for one in padded
        )
        tile &= _unexplained(before, after)[: tile.shape[0], : tile.shape[1]]
        wrong_tiles += bool(tile.any())
        if wrong_tiles == _MOST_WRONG_TILES:
            break
    return doubtful


def _beyond(values: Pixels, other: Pixels) -> Pixels:
    nearby = np.ones((3, 3), np.uint8)
    above, below = cv2.subtract(values, cv2.dilate(other, nearby)), cv2.subtract(cv2.erode(other, nearby), values)
    return np.asarray(cv2.max(above, below), np.uint8)


def _near_strokes(grey: Pixels) -> Mask:
    """The tip of a star is thin too, but there is too little of it."""
    wide = np.ones((_STROKE_WIDTH, _STROKE_WIDTH), np.uint8)
    thin = cv2.subtract(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, wide), cv2.morphologyEx(grey, cv2.MORPH_OPEN, wide))
    return cv2.blur(cv2.threshold(thin, 2 * _DOUBT, 255, cv2.THRESH_BINARY)[1], (21, 21)) > 0.06 * 255


def _unexplained(reference: Floats, output: Floats) -> Mask:
    """For the tile in the middle of these windows."""
    side = _TILE + 2 * _MARGIN

    def moved(down: int, across: int) -> Floats:
        return reference[_PLAY + down : _PLAY + down + side, _PLAY + across : _PLAY + across + side]

    wanted = moved(0, 0)
    _, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(output, wanted, cv2.TM_SQDIFF))
    difference = (output[y : y + side, x : x + side] - wanted).ravel()
    right, left, below, above = moved(0, 1), moved(0, -1), moved(1, 0), moved(-1, 0)
    shifts = [right - left, below - above]
    blurs = [right + left - 2 * wanted, below + above - 2 * wanted]
    bends = [shift * ramp for shift in shifts for ramp in (_RAMP, _RAMP[:, None])]
    diagonal = moved(1, 1) + moved(-1, -1) - moved(1, -1) - moved(-1, 1)
    terms = np.stack([*blurs, diagonal, *shifts, *bends, np.ones_like(wanted)]).reshape(-1, wanted.size)
    amounts = np.linalg.solve(terms @ terms.T + np.eye(len(terms)), terms @ difference)
    amounts[:3] = amounts[:3].clip(-0.4, 0.3)  # More blur than that would explain a line that is gone.
    left_over = difference - amounts @ terms
    tolerance = min(max(0.25 * float(np.ptp(wanted)), _LEAST), _MOST)
    return abs(left_over).reshape(side, side)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] > tolerance
