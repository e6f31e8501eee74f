"""Laying a donor over a face, feature on feature."""

from dataclasses import dataclass

import numpy as np

from ...detection.faces import Pixels, blur, ramp
from .appearance import Appearance, smile_of
from .atlas import UNIT, Atlas, pulled, symmetric, symmetric_moves
from .zones import Zones

# A blend of donors is an average face, and so still rather like the original. A face therefore moves well past it.
# Both measures also find less difference than there is.
_BY_FLOW = 3.3
_BY_LANDMARKS = 2.4
# How much of the flow aligns the donor's shading. The rest shows as its own features. Brows are aligned in full.
_ALIGNED = 0.25


@dataclass(frozen=True, eq=False)
class Fitted:
    """A donor in the layout of one face."""

    shading: Pixels
    clear: Pixels  # how far that shading can be used
    moves: Pixels  # that take the face past the donor's proportions, in eye distances


def fitted(atlas: Atlas, zones: Zones, own: Appearance, donor: Appearance, uncovered: Pixels) -> Fitted:
    """`uncovered` is where neither hair nor glasses hide the face's own features."""
    seen = zones.matched * symmetric(uncovered) * symmetric(donor.clear)
    flow = blur(own.flow_to(donor) * seen[..., None], 0.03 * UNIT)
    # What a donor with another expression has around the mouth is not a matter of identity.
    unlike = float(ramp(np.linalg.norm(smile_of(atlas, donor) - smile_of(atlas, own)), 0.7, 2.0))
    comparable = 1 - 0.5 * unlike * zones.smile
    moves = (_BY_FLOW * flow / UNIT + _BY_LANDMARKS * (donor.shape - own.shape)) * comparable[..., None]
    aligning = flow * (_ALIGNED + (1 - _ALIGNED) * zones.brows[..., None])
    return Fitted(pulled(donor.shading, aligning), pulled(donor.clear, aligning) * comparable, symmetric_moves(moves))
