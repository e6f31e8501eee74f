"""Licence names as people write them, mapped to SPDX ids."""

import re

PUBLIC_DOMAIN = "LicenseRef-Public-Domain"

_NAMED = {
    "cc0": "CC0-1.0",
    "cc0 1.0": "CC0-1.0",
    "cc0 1.0 universal": "CC0-1.0",
    "cc 0": "CC0-1.0",
    "cc zero": "CC0-1.0",
    "publicdomain zero 1.0": "CC0-1.0",
    "publicdomain mark 1.0": "CC-PDM-1.0",
    "cc pdm 1.0": "CC-PDM-1.0",
    "public domain mark": "CC-PDM-1.0",
    "public domain": PUBLIC_DOMAIN,
    "pd": PUBLIC_DOMAIN,
    "mit": "MIT",
    "apache 2.0": "Apache-2.0",
    "apache 2": "Apache-2.0",
    "bsd 2 clause": "BSD-2-Clause",
    "bsd 3 clause": "BSD-3-Clause",
    "odc by 1.0": "ODC-By-1.0",
    "odbl 1.0": "ODbL-1.0",
    "cdla permissive 2.0": "CDLA-Permissive-2.0",
    "unlicense": "Unlicense",
    "unsplash": "LicenseRef-Unsplash",
    "pexels": "LicenseRef-Pexels",
    "pixabay": "LicenseRef-Pixabay",
}
_SHORTER = (
    (r"^(https?://)?(www\.)?creativecommons\.org/(licenses/)?|/(deed|legalcode)\S*$", " "),
    (r"[\s_/,()\u2010-\u2015-]+", " "),
    (r"creative commons", "cc"),
    (r"attribution", "by"),
    (r"non ?commercial", "nc"),
    (r"share ?alike", "sa"),
    (r"no ?deriv\w*", "nd"),
    (r"\b(licen[cs]e|international|generic|unported|version)\b|\bv(?=\d)", ""),
)
_CREATIVE_COMMONS = re.compile(r"(?:cc ?)?by( nc)?( sa| nd)? ?(1(?:\.0)?|2\.5|[234](?:\.0)?)")

HOW_TO_NAME = "Use an SPDX id such as CC0-1.0 or CC-BY-4.0, or LicenseRef-NAME for terms of your own."


def spdx_id(name: str) -> str | None:
    """None when the name does not say which terms apply, as with `CC BY` without a version."""
    if re.fullmatch(r"LicenseRef-[A-Za-z0-9.-]+", name.strip()):
        return name.strip()
    words = name.strip().lower()
    for pattern, replacement in _SHORTER:
        words = re.sub(pattern, replacement, words)
    words = " ".join(words.split())
    if match := _CREATIVE_COMMONS.fullmatch(words):
        terms = [term.strip().upper() for term in match.groups()[:2] if term]
        return "-".join(["CC", "BY", *terms, f"{float(match[3]):.1f}"])
    return _NAMED.get(words)
