"""Donors that are painted from random numbers, for projects with no folder of generated faces."""

import cv2
import numpy as np

from ...detection.faces import Pixels, Vector, blur
from .appearance import Appearance
from .atlas import Atlas, filled
from .mesh import BROWS, EYES, LIPS, MOUTH, NOSE_BASE, NOSE_TIP, NOSE_WINGS
from .proportions import changes

# It is painted at twice the size of the atlas.
SIDE = 256
UNIT = 100.0
# Shadows on skin are redder than the skin.
_SHADOW = np.array([-0.82, -1.05, -1.13])


def painted_face(atlas: Atlas, random: np.random.Generator) -> Appearance:
    colour = cv2.resize(_painted(2 * atlas.points + 0.5, random), atlas.inside.shape, interpolation=cv2.INTER_AREA)
    ways = changes(atlas.mean)
    shape = atlas.mean + np.tensordot(random.uniform(-1.5, 1.5, len(ways)), ways, 1)
    return Appearance.of(atlas, colour, np.ones_like(atlas.inside), shape)


def _painted(points: Vector, random: np.random.Generator) -> Pixels:
    """The logarithmic colour of brows, lids, the shading of a nose, and lips."""
    between = random.uniform
    texture = np.zeros((SIDE, SIDE, 3), np.float32)

    def add(mask: Pixels, softness: float, colour: Vector) -> None:
        texture[:] += blur(mask, softness * UNIT)[..., None] * colour

    def noise(across: float, down: float) -> Pixels:
        values = cv2.GaussianBlur(random.normal(size=(SIDE, SIDE)), (0, 0), across, sigmaY=down)
        return (values / values.std()).astype(np.float32)

    thickness = between(0.55, 1.25)
    darkness = between(0.3, 0.8)
    arch = between(-3, 3)
    crease = between(0.05, 0.1)
    socket = between(0.05, 0.3)
    bags = between(0, 0.16)
    wing = between(0.25, 0.5)
    flank = between(0.1, 0.22)
    for brow, eye, nose_wing, outward in zip(BROWS, EYES, points[NOSE_WINGS], (-1, 1), strict=True):
        # The brow.
        upper = points[brow[:5]]
        lower = points[brow[:4:-1]]
        middle = 0.4 * upper + 0.6 * lower - np.outer([0, 0.8, 1, 0.4, 0], [0, arch])
        half = (upper - lower) * thickness * np.array([[0.2], [0.45], [0.55], [0.55], [0.45]])
        hairs = blur(filled([np.vstack([middle + half, (middle - half)[::-1]])], SIDE), 0.022 * UNIT)
        add(hairs * (1 + 0.22 * noise(2.0, 0.6)), 0.003, darkness * np.array([-1.0, -0.98, -0.9]))
        # The lashes, the lid's crease, the socket, and the bag under the eye.
        lid = points[eye[:9]]
        under = points[[*eye[8:], eye[0]]]
        add(_line(lid - (0, 1), 0.035), 0.014, 0.8 * _SHADOW)
        add(_line(lid[1:-1] - (0, crease * UNIT), 0.018), 0.014, 0.25 * _SHADOW)
        add(_line(lid[3:] - (outward * 5, 0.09 * UNIT), 0.16), 0.06, socket * _SHADOW)
        add(_line(under + np.array([0, 0.08 * UNIT]), 0.06), 0.04, bags * _SHADOW)
        # This side of the nose.
        flank_line = np.array([points[eye[8]] - (outward * 8, 0), nose_wing - (outward * 5, 16)])
        add(_line(flank_line, 0.1), 0.05, flank * _SHADOW)
        wing_line = nose_wing + np.array([[0, -13], [outward * 4, -5], [outward * 2, 3], [-outward * 5, 7]])
        add(_line(wing_line, 0.03), 0.022, wing * _SHADOW)
        nostril = (nose_wing + points[NOSE_BASE]) / 2 - (0, 3)
        add(_line(nostril + np.array([[outward * 3, -1], [-outward * 3, 1]]), 0.05), 0.02, 0.75 * _SHADOW)
    # The light on the nose's ridge, and the shadow under it.
    add(_line(np.array([points[168], points[NOSE_TIP] - (0, 4)]), 0.08), 0.04, np.full(3, between(0.08, 0.2)))
    add(_line(points[[NOSE_WINGS[0], NOSE_BASE, NOSE_WINGS[1]]], 0.07), 0.035, between(0.2, 0.4) * _SHADOW)
    # The lips, the darker upper one, the line between them, and the shadow under them.
    centre = points[MOUTH].mean(axis=0)
    lips = centre + (points[LIPS] - centre) * (0.98, between(0.7, 1.1))
    add(filled([lips], SIDE) * (1 + 0.12 * noise(0.7, 2.5)), 0.016, between(0.5, 1.3) * np.array([-0.07, -0.29, -0.2]))
    add(filled([np.vstack([lips[:11], points[MOUTH[10::-1]]])], SIDE), 0.016, between(0.05, 0.25) * _SHADOW)
    add(_line(points[[*MOUTH, MOUTH[0]]], 0.02), 0.014, 0.35 * _SHADOW)
    add(_line(lips[13:18] + np.array([0, 0.08 * UNIT]), 0.07), 0.04, between(0.08, 0.25) * _SHADOW)
    return texture


def _line(points: Vector, width: float) -> Pixels:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    cv2.polylines(mask, [np.round(points * 16).astype(np.int32)], False, (255,), round(width * UNIT), cv2.LINE_AA, 4)
    return mask.astype(np.float32) / 255
