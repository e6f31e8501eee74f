"""Giving a face the shading of a blend of donors, under its own light and with its own grain."""

from collections.abc import Sequence

import numpy as np

from ...detection.faces import Pixels, Vector, blur, ramp
from .appearance import LIGHT, Appearance
from .atlas import UNIT, Atlas, grey, spread, symmetric, to_log
from .fitting import Fitted
from .zones import Zones

_SHADOW = np.array([0.9, 1.03, 1.07], np.float32)  # Shadows on skin are redder than the skin.
_PAST = 0.55  # how far broad shading goes on past the blend
_MOST = 0.6  # the largest change of logarithmic brightness
_HUE = 0.3  # how much of the donors' colouring is taken; the rest would bring their make-up
_GRAIN = 0.01  # in eye distances. What is finer stays as the photo has it.


class Shader:
    """Works out what to add to one face's logarithmic colour. `cover` says how much of each pixel may change."""

    def __init__(self, atlas: Atlas, zones: Zones, own: Appearance, colour: Pixels) -> None:
        self._atlas = atlas
        self._zones = zones
        self._own = own.shading
        shade = grey(own.shading)
        skin = atlas.skin * (0.02 + own.clear)
        # Under a hard light from one side, no donor says what the face should look like.
        broad = spread(shade, skin, 0.06 * UNIT)
        side_lit = ramp(blur(abs(broad - symmetric(broad)), 0.08 * UNIT), 0.12, 0.3)
        self.cover: Pixels = zones.shaded * (1 - 0.6 * side_lit) * own.clear
        self._shine = blur(ramp(shade - spread(shade, skin, 0.1 * UNIT), 0.04, 0.2), 1)
        self._below_white = np.clip(to_log(np.array(255)) - blur(grey(colour), 1) - 0.08, 0.04, _MOST)
        self._colourful = float(ramp(np.ptp(own.shading, axis=2)[atlas.inside > 0].mean(), 0.02, 0.06))

    def change(self, donors: Sequence[Fitted], weights: Vector) -> Pixels:
        blend, known = _blended(donors, weights)
        cover = self.cover * known
        change = self._without_light(_as_strong(blend, self._own, cover) - self._own, cover)
        change = self._without_grain(change, cover)
        return self._tamed(change + self._past(change, cover)) * cover[..., None]

    def _without_light(self, change: Pixels, cover: Pixels) -> Pixels:
        """Light from one side shades a face unevenly, and bones do so evenly. Make-up darkens the lids as a whole."""
        skin = self._atlas.skin * (0.02 + cover)
        broad = spread(change, skin, 0.05 * UNIT)
        change = change - (broad - symmetric(broad)) - spread(change, skin, LIGHT * UNIT)
        lids = self._zones.lids
        return change - 0.4 * lids[..., None] * spread(change, lids * cover, 0.15 * UNIT)

    def _without_grain(self, change: Pixels, cover: Pixels) -> Pixels:
        """More stays around the mouth, for a smile's folds. Less stays of the brows, or the old ones would show."""
        fine, coarse = (spread(change, 0.02 + cover, sigma * UNIT) for sigma in (_GRAIN, 2 * _GRAIN))
        zones = self._zones
        return fine + zones.lower[..., None] * (coarse - fine) + 0.8 * zones.brows[..., None] * (change - fine)

    def _past(self, change: Pixels, cover: Pixels) -> Pixels:
        zones = self._zones
        share = _PAST * (1 - zones.brows) * (1 - 0.3 * zones.lids) * (1 - 0.7 * zones.smile)
        return share[..., None] * symmetric(spread(change, 0.02 + cover, 0.04 * UNIT))

    def _tamed(self, change: Pixels) -> Pixels:
        """The skin keeps its shine and does not turn white, and a photo in black and white gains no colour."""
        shade = grey(change)
        hue = np.clip(change - shade[..., None] * _SHADOW, -0.12, 0.12)
        brighter = self._below_white * np.tanh(shade / self._below_white)
        darker = _MOST * np.tanh(shade * (1 - 0.4 * self._shine) / _MOST)
        shade = np.where(shade > 0, brighter, darker)[..., None]
        return shade + self._colourful * (shade * (_SHADOW - 1) + _HUE * hue)


def _blended(donors: Sequence[Fitted], weights: Vector) -> tuple[Pixels, Pixels]:
    """The donors' mean shading, and where enough of them show it. What one alone has, as a strand, counts little."""
    shadings = np.array([donor.shading for donor in donors])
    shades = grey(shadings)
    clear = np.array([donor.clear for donor in donors]) * weights[:, None, None]
    usual = np.sort(shades, axis=0)[(len(donors) - 1) // 2 : len(donors) // 2 + 1].mean(axis=0)
    oddness = np.array([blur((shade - usual) ** 2, 0.04 * UNIT) for shade in shades]) / 0.1**2
    trust = (clear + 1e-3) / (1 + oddness)
    blend = np.einsum("dyx,dyxc->yxc", trust / trust.sum(axis=0), shadings)
    return blend, ramp(blur(clear.sum(axis=0), 0.03 * UNIT), 0.1, 0.4)


def _as_strong(blend: Pixels, own: Pixels, cover: Pixels) -> Pixels:
    """The blend with the photo's own contrast, at a fine and a coarse scale, which also gives it the photo's focus."""
    result = np.zeros_like(blend)
    for new, old in zip(_bands(blend), _bands(own), strict=True):
        wanted, present = (float((grey(band) ** 2 * cover).sum()) + 1e-6 for band in (old, new))
        result += new * min((wanted / present) ** 0.5, 1.3)
    return result


def _bands(shading: Pixels) -> tuple[Pixels, Pixels]:
    coarse = blur(shading, 0.04 * UNIT)
    return shading - coarse, coarse
