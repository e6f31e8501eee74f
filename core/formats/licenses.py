"""Licence names as people write them, mapped to SPDX ids."""

import re

from .text import as_seen

PUBLIC_DOMAIN = "LicenseRef-Public-Domain"

# Names in common use that do not become an SPDX id when their words are joined by hyphens.
_NAMED = {
    "cc0": "CC0-1.0",
    "cc0 1.0 universal": "CC0-1.0",
    "cc 0": "CC0-1.0",
    "cc zero": "CC0-1.0",
    "publicdomain zero 1.0": "CC0-1.0",
    "publicdomain mark 1.0": "CC-PDM-1.0",
    "public domain mark": "CC-PDM-1.0",
    "public domain": PUBLIC_DOMAIN,
    "pd": PUBLIC_DOMAIN,
    "apache 2": "Apache-2.0",
    "unsplash": "LicenseRef-Unsplash",
    "pexels": "LicenseRef-Pexels",
    "pixabay": "LicenseRef-Pixabay",
}
_ABBREVIATIONS = (
    (r"^(https?://)?(www\.)?creativecommons\.org/(licenses/)?|/(deed|legalcode)\S*$", " "),
    (r"[\s_/,()\u2010-\u2015-]+", " "),
    (r"creative commons", "cc"),
    (r"attribution", "by"),
    (r"non ?commercial", "nc"),
    (r"share ?alike", "sa"),
    (r"no ?deriv\w*", "nd"),
    (r"\b(licen[cs]e|international|generic|unported|version)\b|\bv(?=\d)", ""),
)
_CREATIVE_COMMONS = re.compile(
    r"(?:cc ?)?by(?P<conditions>( nc)?( sa| nd)?) ?(?P<version>2\.5|[1-4](\.0)?)(?P<port>( [a-z]+)?)"
)

HOW_TO_NAME = "Use an SPDX id such as CC0-1.0 or CC-BY-4.0, or LicenseRef-NAME for terms of your own."


def spdx_id(name: str) -> str | None:
    """The SPDX id that a licence's name, id or URL stands for.

    None when the name does not fix one set of terms, as with `CC BY` without a version, or `MIT OR Apache-2.0`.
    """
    name = as_seen(name)
    exact = _canonical_id(name)
    if exact:
        return exact
    words = _abbreviated(name)
    if words in _NAMED:
        return _NAMED[words]
    match = _CREATIVE_COMMONS.fullmatch(words)
    if match:
        words = f"cc by{match['conditions']} {float(match['version']):.1f}{match['port']}"
    if words.startswith("licenseref"):  # Any words may follow this prefix, so joining them would invent an id.
        return None
    return _canonical_id(words.replace(" ", "-"))


def _canonical_id(text: str) -> str | None:
    """`text` in SPDX's letter case, if it is one valid id and not an expression of several."""
    if not re.fullmatch(r"[A-Za-z0-9.+-]+", text):
        return None
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    try:
        return canonicalize_license_expression(text)
    except InvalidLicenseExpression:
        return None


def _abbreviated(name: str) -> str:
    """Lower-case words without filler: "Creative Commons Attribution 4.0 International" is "cc by 4.0"."""
    words = name.strip().lower()
    for pattern, replacement in _ABBREVIATIONS:
        words = re.sub(pattern, replacement, words)
    return " ".join(words.split())
