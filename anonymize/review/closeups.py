"""A sample's swapped faces side by side, large enough to compare identities by."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core.workspace.assets import Assets
from ..swapping.outcomes import Version

if TYPE_CHECKING:
    from PIL import Image

_SIDE = 480
_MOST_FACES = 9


def around(image: "Image.Image", box: Sequence[int]) -> "Image.Image":
    """A square with the face in this box at its middle."""
    left, top, right, bottom = box
    x, y = (left + right) // 2, (top + bottom) // 2
    half = int(0.7 * max(right - left, bottom - top))
    return image.crop((x - half, y - half, x + half + 1, y + half + 1))


def closeup(assets: Assets, images: Sequence[str], version: Version) -> "Image.Image":
    """The largest face of each person whom `version` swaps, as it is in `images`, which has one for each picture."""
    from PIL import Image

    faces = [(index, face) for index, outcome in enumerate(version) for face in outcome.swapped]
    largest: dict[int, tuple[int, Sequence[int]]] = {}
    for index, face in sorted(faces, key=lambda pair: pair[1].box[1] - pair[1].box[3]):
        largest.setdefault(face.person, (index, face.box))
    shown = list(largest.values())[:_MOST_FACES]
    columns = math.ceil(math.sqrt(len(shown))) or 1
    side = _SIDE // columns
    sheet = Image.new("RGB", (_SIDE, side * (math.ceil(len(shown) / columns) or 1)), "white")
    opened = {index: assets.open(images[index]) for index in {index for index, _ in shown}}
    for place, (index, box) in enumerate(shown):
        tile = around(opened[index], box).resize((side, side), Image.Resampling.LANCZOS)
        sheet.paste(tile, (place % columns * side, place // columns * side))
    return sheet
