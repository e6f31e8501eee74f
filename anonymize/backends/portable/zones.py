"""Soft masks in the atlas for the parts of a face that are each treated in their own way."""

import numpy as np

from ...detection.faces import ramp
from .atlas import Atlas


class Zones:
    """Each is 1 within its part and fades to 0 around it."""

    def __init__(self, atlas: Atlas) -> None:
        x, y = atlas.x, atlas.y
        # The eyes and the lips are not shaded anew, so the gaze, the teeth and any lipstick stay.
        features = ramp(atlas.from_eyes, 0, 0.06) * ramp(atlas.from_lips, -0.02, 0.06)
        self.shaded = features * ramp(atlas.from_edge, 0.02, 0.22) * ramp(y, -0.65, -0.35)
        self.matched = ramp(atlas.from_edge, 0, 0.2) * ramp(y, -0.65, -0.48)  # where optical flow can be trusted
        self.brows = ramp(atlas.from_brows, 0.2, 0.08) * ramp(atlas.from_eyes, 0.05, 0.1)
        self.lids = ramp(atlas.from_eyes, 0.2, 0.05)
        self.smile = ramp(np.hypot(x / 0.7, (y - 0.93) / 0.38), 1.3, 0.85)
        self.lower = ramp(y, 0.52, 0.75)
        nostrils = ramp(np.hypot(x / 0.4, (y - 0.48) / 0.14), 1.3, 0.9)
        self.bare = ramp(atlas.from_eyes, 0.08, 0.16) * ramp(atlas.from_brows, 0.04, 0.12) * (1 - nostrils)
        self.central = ramp(atlas.from_edge, 0.1, 0.4) * (y < 0.7)
