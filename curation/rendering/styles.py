"""How a figure looks, apart from what it shows: its size, colours and lettering."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import Literal

from PIL import ImageColor, ImageFont

Colour = tuple[int, int, int]
Shape = Literal["any", "wide", "tall"]

_SIZES: dict[Shape, list[tuple[int, int]]] = {
    "any": [(1024, 1024), (1024, 896), (1152, 896), (1024, 768)],
    "wide": [(1280, 720), (1216, 832), (1152, 768), (1024, 768)],
    "tall": [(768, 1024), (832, 1152), (896, 1024)],
}
_LIGHT = ["#ffffff", "#ffffff", "#fdfbf4", "#f7f3e8", "#f3f6fa", "#f4f8f3", "#fbf5f3"]
_DARK = ["#1d2433", "#202a27", "#26222b"]
# Within a palette, any two colours differ by over 30 in CIE76, so that `exact` tells them apart.
_PALETTES = [
    ["#2f6fb7", "#e8892b", "#3f9e55", "#d23f3f", "#b05fc0", "#e3cd3c"],
    ["#1b9e9e", "#e4572e", "#f2b632", "#5b5fc7", "#7fb03a", "#e07aa8"],
    ["#4e79a7", "#f28e2b", "#d9485f", "#59a14f", "#edd048", "#a05cc0"],
]
# Each comes in a package of one fixed version, under the SIL Open Font License.
_FACES = {
    "sans": ("font_source_sans_pro", "files/SourceSansPro-Regular.ttf", "files/SourceSansPro-Semibold.ttf"),
    "serif": ("font_source_serif_pro", "files/SourceSerifPro-Regular.ttf", "files/SourceSerifPro-Semibold.ttf"),
    "noto": ("noto_cjk_sans_otc", "NotoSansCJK-Regular.ttc", "NotoSansCJK-Regular.ttc"),
}
_SIMPLIFIED_CHINESE = 2  # its place in Noto's collection


@dataclass(frozen=True)
class Style:
    """One sample's look. Its source, target and near misses share it."""

    size: tuple[int, int]
    margin: int
    paper: Colour
    ink: Colour
    colours: tuple[Colour, ...]  # six that are clearly different
    face: str
    letters: int  # the size of ordinary text
    title_at: float  # 0 for a title at the left, and 0.5 for one in the middle

    @classmethod
    def drawn(cls, draws: Random, shape: Shape, *, may_be_dark: bool) -> "Style":
        is_dark = may_be_dark and draws.random() < 0.2
        palette = draws.choice(_PALETTES)
        return cls(
            size=draws.choice(_SIZES[shape]),
            margin=draws.randint(44, 72),
            paper=rgb(draws.choice(_DARK if is_dark else _LIGHT)),
            ink=rgb("#f0f0ec" if is_dark else draws.choice(["#111111", "#222a35", "#2b2622"])),
            colours=tuple(map(rgb, draws.sample(palette, len(palette)))),
            face=draws.choice(list(_FACES)),
            letters=draws.randint(26, 31),
            title_at=draws.choice([0, 0.5]),
        )

    def pale(self, colour: Colour, strength: float = 0.25) -> Colour:
        """The colour mixed into the paper. `pale(ink)` suits grid lines."""
        red, green, blue = (
            round(paper + strength * (own - paper)) for paper, own in zip(self.paper, colour, strict=True)
        )
        return red, green, blue


def rgb(name: str) -> Colour:
    red, green, blue = ImageColor.getrgb(name)[:3]
    return red, green, blue


@cache
def font(face: str, size: int, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    package, regular, heavy = _FACES[face]
    spec = find_spec(package)
    assert spec and spec.submodule_search_locations
    path = Path(spec.submodule_search_locations[0], heavy if bold else regular)
    # The basic layout needs no library of the system's, so every machine draws the same.
    index = _SIMPLIFIED_CHINESE if face == "noto" else 0
    return ImageFont.truetype(path, size, index, layout_engine=ImageFont.Layout.BASIC)
