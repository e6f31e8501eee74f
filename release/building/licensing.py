"""Whether an image's licence lets it into a release. This reads licence names, and is no legal advice."""

import re
from collections.abc import Collection

_CREATIVE_COMMONS = re.compile(r"CC-BY(?P<nc>-NC)?(?:(?P<sa>-SA)|(?P<nd>-ND))?-(?P<version>\d\.\d)")
_NO_CONDITIONS = {"CC0-1.0", "CC-PDM-1.0", "LicenseRef-Public-Domain", "Unlicense"}


def conflict(image: str, release: str, allowed: Collection[str] = ()) -> str | None:
    """`allowed` are licences that the curator has found to fit. Nothing allows one that forbids derivatives."""
    ours, theirs = _CREATIVE_COMMONS.fullmatch(release), _CREATIVE_COMMONS.fullmatch(image)
    if theirs and theirs["nd"]:
        return "forbids derivatives, and every edit is one"
    if image in _NO_CONDITIONS or image == release or image in allowed:
        return None
    if image.startswith("LicenseRef-"):
        return "has terms that Editwright cannot read"
    if image == "ODbL-1.0":
        return "must be shared under the same terms"
    if theirs and theirs["sa"]:
        later = ours and ours["sa"] and ours["nc"] == theirs["nc"] and "2.0" <= theirs["version"] <= ours["version"]
        return None if later else "must be shared under the same terms"
    if theirs and theirs["nc"] and not (ours and ours["nc"]):
        return "forbids commercial use"
    return "requires attribution" if release in _NO_CONDITIONS else None


def fitting(image: str) -> str:
    """A release licence for images under this one."""
    options = ("CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-NC-SA-4.0", image)
    return next((release for release in options if not conflict(image, release)), options[0])
