"""Whether an image's licence lets it into a release. This reads licence names, and is no legal advice."""

import re
from collections.abc import Collection

_CREATIVE_COMMONS = re.compile(r"CC-BY(?P<nc>-NC)?(?P<sa>-SA)?-(?P<version>\d\.\d)")
_NO_CONDITIONS = {"CC0-1.0", "CC-PDM-1.0", "LicenseRef-Public-Domain", "Unlicense"}
_ATTRIBUTION_ONLY = {"MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ODC-By-1.0", "CDLA-Permissive-2.0"}


def conflict(image: str, release: str, allowed: Collection[str] = ()) -> str | None:
    """Say why an image's licence keeps it out of a release under another, if it does.

    `allowed` are licences that the curator has found to fit. Nothing allows one that forbids derivatives.
    """
    release_cc = _CREATIVE_COMMONS.fullmatch(release)
    image_cc = _CREATIVE_COMMONS.fullmatch(image)
    if image.startswith(("CC-BY-ND-", "CC-BY-NC-ND-")):
        return "forbids derivatives, and every edit is one"
    if image in _NO_CONDITIONS or image == release or image in allowed:
        return None
    if image == "ODbL-1.0":
        return "must be shared under the same terms"
    if not image_cc and image not in _ATTRIBUTION_ONLY:
        return "has terms that Editwright cannot read"
    if image_cc and image_cc["sa"]:
        same_terms = release_cc and release_cc["sa"] and release_cc["nc"] == image_cc["nc"]
        # From 2.0 on, a share-alike licence allows its later versions.
        if release_cc and same_terms and "2.0" <= image_cc["version"] <= release_cc["version"]:
            return None
        return "must be shared under the same terms"
    if image_cc and image_cc["nc"] and not (release_cc and release_cc["nc"]):
        return "forbids commercial use"
    return "requires attribution" if release in _NO_CONDITIONS else None


def needs_credit(image: str) -> bool:
    """Whether this licence is known to require that an image's author or source is named."""
    return image.startswith("CC-BY") or image in _ATTRIBUTION_ONLY or image == "ODbL-1.0"


def fitting(image: str) -> str:
    """A release licence for images under this one."""
    options = ("CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-NC-SA-4.0", image)
    return next((release for release in options if not conflict(image, release)), options[0])
