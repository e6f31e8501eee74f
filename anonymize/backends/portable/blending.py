"""How a face differs from a blend of donors, in shading and in proportions."""

from dataclasses import dataclass

import numpy as np

from ...detection.faces import Pixels, blur, ramp
from ..interface import Donor, Identity
from .appearance import LIGHT, Appearance, smile_of
from .atlas import UNIT, Atlas, pulled, spread, symmetric, symmetric_moves, to_log
from .covering import Covering
from .tuning import P

# Shadows on skin are redder than the skin.
_SHADE = np.array([0.9, 1.03, 1.07], np.float32)


@dataclass(frozen=True, eq=False)
class _Fitted:
    """A donor, moved so that its features lie on the face's own."""

    shading: Pixels
    clear: Pixels
    moves: Pixels  # that would give the face the donor's proportions


class Blender:
    """Works out the changes that take one face to an identity, and past it.

    A blend of others is an average face, and so still rather like the original. Going on past it removes that likeness.
    """

    def __init__(self, atlas: Atlas, own: Appearance, colour: Pixels, covering: Covering) -> None:
        self._atlas = atlas
        self._own = own
        self._covering = covering
        self._fitted: dict[Donor, _Fitted] = {}
        # The eyes and the lips stay, and with them the gaze, the teeth and any lipstick.
        features = ramp(atlas.from_eyes, 0, 0.06) * ramp(atlas.from_lips, -0.02, 0.06)
        outline = ramp(atlas.from_edge, 0.02, 0.22) * ramp(atlas.y, -0.65, -0.35)
        # Under a hard light from one side, no donor says what the face should look like.
        broad = spread(own.shading.mean(axis=2), atlas.skin * (0.02 + own.clear), 0.06 * UNIT)
        evenly_lit = 1 - 0.6 * ramp(blur(abs(broad - symmetric(broad)), 0.08 * UNIT), 0.12, 0.3)
        self.cover = (features * outline * evenly_lit * own.clear).astype(np.float32)
        self._smiling = ramp(np.hypot(atlas.x / 0.7, (atlas.y - 1.0) / 0.45), 1.3, 0.85)
        shade = own.shading.mean(axis=2)
        self._shine = blur(ramp(shade - spread(shade, atlas.skin * (0.02 + own.clear), 0.1 * UNIT), 0.04, 0.2), 1)
        # How much brighter the skin can get before it is white.
        self._room = np.clip(to_log(np.array(255)) - blur(colour.mean(axis=2), 1)[..., None] - 0.08, 0.04, P["most"])
        self._brows = (ramp(atlas.from_brows, 0.2, 0.08) * ramp(atlas.from_eyes, 0.05, 0.1))[..., None]
        self._free = ramp(atlas.from_edge, 0, 0.2) * ramp(atlas.y, -0.65, -0.48) * symmetric(1 - covering.hair)

    def changes(self, identity: Identity) -> tuple[Pixels, Pixels]:
        """What to add to the face's logarithmic colour, and how far to move each pixel."""
        donors = [self._fit(donor) for donor in identity.donors]
        weights = identity.weights.astype(np.float32)
        moves = np.tensordot(weights, [donor.moves for donor in donors], 1) * identity.strength
        glasses = self._covering.glasses
        if glasses.any():  # Frames must not come out wavy.
            moves += blur(glasses, 0.05 * UNIT)[..., None] * (blur(moves, 0.2 * UNIT) - moves)
        return self._shading(donors, weights), moves

    def _fit(self, donor: Donor) -> _Fitted:
        if donor not in self._fitted:
            other = Appearance.unpacked(donor.look)
            seen = self._free * symmetric(other.clear) * symmetric(1 - self._covering.frames)
            flow = blur(self._own.flow_to(other) * seen[..., None], P["fb"] * UNIT).astype(np.float32)
            moves = P["flow"] * flow / UNIT + P["mesh"] * (other.shape - self._own.shape)
            # What a donor with another expression has around the mouth is not a matter of identity.
            unlike = np.linalg.norm(smile_of(self._atlas, other) - smile_of(self._atlas, self._own))
            comparable = 1 - P["smile"] * self._smiling * np.float32(ramp(unlike, 0.7, 2.0))
            moves *= comparable[..., None]
            flow = flow * (P["align"] + (1 - P["align"]) * self._brows)
            clear = pulled(np.ascontiguousarray(other.clear), flow) * comparable
            self._fitted[donor] = _Fitted(pulled(np.ascontiguousarray(other.shading), flow), clear, symmetric_moves(moves))
        return self._fitted[donor]

    def _shading(self, donors: list[_Fitted], weights: Pixels) -> Pixels:
        atlas, own = self._atlas, self._own.shading
        blend, known = _blended(donors, weights)
        cover = self.cover * known
        change = _as_strong(blend, own, cover) - own
        skin = atlas.skin * (0.02 + cover)
        # Light from one side shades the face unevenly, and bones do so evenly. The photo keeps its own light.
        broad = spread(change, skin, 0.05 * UNIT)
        change -= broad - symmetric(broad) + spread(change, skin, LIGHT * UNIT)
        # Its own finest detail stays, and around the mouth the folds of a smile too.
        folds = ramp(atlas.y, 0.55, 0.8)[..., None]
        near, far = (spread(change, 0.02 + cover, sigma * UNIT) for sigma in (P["fine"], P["lowfine"]))
        # Only the brows are replaced whole, or the old ones would show through.
        change = near + folds * (far - near) + P["bw"] * self._brows * (change - near)
        around_eyes = ramp(atlas.from_eyes, 0.2, 0.05)
        change -= P["eye"] * around_eyes[..., None] * spread(change, around_eyes * cover, 0.15 * UNIT)
        past = symmetric(spread(change, 0.02 + cover, 0.04 * UNIT)) * (1 - 0.7 * self._smiling[..., None])
        change += P["over"] * past * (1 - self._brows) * (1 - P["eo"] * around_eyes[..., None])
        change *= 1 - P["bk"] * self._brows
        change *= 1 - P["shine"] * self._shine[..., None] * (change < 0)
        shade = change.mean(axis=2, keepdims=True)
        most = np.where(shade > 0, self._room, P["most"])
        shading = most * np.tanh(shade / most) * _SHADE
        hue = np.clip(change - shade * _SHADE, -0.12, 0.12) * self._colourful
        return ((shading + P["chroma"] * hue) * cover[..., None]).astype(np.float32)

    @property
    def _colourful(self) -> float:
        """0 for a photo in black and white."""
        return float(ramp(np.ptp(self._own.shading, axis=2)[self._atlas.inside > 0].mean(), 0.02, 0.06))


def _blended(donors: list[_Fitted], weights: Pixels) -> tuple[Pixels, Pixels]:
    """The donors' mean shading, and where enough of them show it. What only one has, such as a strand, counts little."""
    shadings = np.array([donor.shading for donor in donors])
    shades = shadings.mean(axis=3)
    clear = np.array([donor.clear for donor in donors]) * weights[:, None, None]
    usual = np.median(shades, axis=0)
    oddness = np.array([blur((shade - usual) ** 2, 0.04 * UNIT) for shade in shades]) / P["robust"] ** 2
    trust = (clear + 1e-3) / (1 + oddness)
    blend = np.einsum("dyx,dyxc->yxc", trust / trust.sum(axis=0), shadings)
    return blend, ramp(blur(clear.sum(axis=0), 0.03 * UNIT), 0.1, 0.4)


def _as_strong(blend: Pixels, own: Pixels, cover: Pixels) -> Pixels:
    """The blend with the photo's own contrast, at a fine and a coarse scale, which also gives it the photo's focus."""
    result = np.zeros_like(blend)
    for new, old in zip(_bands(blend), _bands(own), strict=True):
        wanted, present = (float((band.mean(axis=2) ** 2 * cover).sum()) + 1e-6 for band in (old, new))
        result += new * min(np.sqrt(wanted / present), P["gmax"])
    return result


def _bands(shading: Pixels) -> tuple[Pixels, Pixels]:
    coarse = blur(shading, 0.04 * UNIT)
    return shading - coarse, coarse
