"""SHA256SUMS, in the form that `sha256sum -c` reads."""

from pathlib import Path

from ...core.formats.hashing import digest_file

FILE_NAME = "SHA256SUMS"
# What git, the Hub's client and file browsers leave in a copy of a release.
_NOT_OURS = {".git", ".gitattributes", ".cache", ".DS_Store", FILE_NAME}


def checksums_of(release: Path) -> dict[str, str]:
    files = {path.relative_to(release): path for path in release.rglob("*") if path.is_file()}
    ours = {name.as_posix(): path for name, path in files.items() if _NOT_OURS.isdisjoint(name.parts)}
    return {name: digest_file(ours[name]) for name in sorted(ours)}


def listed_in(text: str) -> dict[str, str]:
    return {name: checksum for checksum, _, name in (line.partition("  ") for line in text.splitlines())}


def checksum_text(checksums: dict[str, str]) -> str:
    return "".join(f"{checksum}  {name}\n" for name, checksum in checksums.items())
