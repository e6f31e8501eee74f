"""Two editors that any real one must beat: one changes nothing, and one hands in another picture."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...core.errors import EditwrightError
from ...core.formats.hashing import draw
from .cases import Case
from .outputs import Outputs
from .pictures import Pictures

UNCHANGED = "unchanged"
UNRELATED = "unrelated"
CONTROLS = (UNCHANGED, UNRELATED)


def add_controls(outputs: Outputs, cases: Sequence[Case], pictures: Pictures) -> None:
    taken = outputs.assets.keys() & set(CONTROLS)
    if taken:
        raise EditwrightError(f'"{min(taken)}" is the name of a built-in control. Rename that model\'s folder.')
    photos = sorted({case.sources[0] for case in cases})
    outputs.assets[UNCHANGED] = {case.id: case.sources[0] for case in cases}
    outputs.assets[UNRELATED] = {case.id: _unrelated(case, photos, pictures) for case in cases}
    outputs.controls = CONTROLS


def _unrelated(case: Case, photos: Sequence[str], pictures: Pictures) -> str:
    """Another sample's source, or blocks of colour if the release has no other."""
    start = int(draw(0, UNRELATED, case.id) * len(photos))
    for step in range(len(photos)):
        photo = photos[(start + step) % len(photos)]
        if photo not in (*case.sources, case.target):
            return photo
    blocks = np.random.default_rng(0).integers(0, 256, (6, 6, 3), dtype=np.uint8)
    return pictures.add(Image.fromarray(blocks).resize((384, 384), Image.Resampling.NEAREST))
